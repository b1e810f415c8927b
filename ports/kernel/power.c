/* What a GPU needs before its registers answer: power domains, a supply, clocks and no reset. */
#include <linux/clk.h>
#include <linux/of.h>
#include <linux/pm_domain.h>
#include <linux/pm_opp.h>
#include <linux/regulator/consumer.h>
#include <linux/reset.h>

#include "ports/kernel/hardware.h"

static void detach_domain(void *domain)
{
	dev_pm_domain_detach(domain, true);
}

static void release_link(void *link)
{
	device_link_del(link);
}

static int hold_domain(struct device *device, int index)
{
	struct device *domain = dev_pm_domain_attach_by_id(device, index);
	struct device_link *link;

	if (IS_ERR_OR_NULL(domain))
		return PTR_ERR_OR_ZERO(domain) ?: -ENODEV;
	if (devm_add_action_or_reset(device, detach_domain, domain))
		return -ENOMEM;
	link = device_link_add(device, domain,
			       DL_FLAG_STATELESS | DL_FLAG_PM_RUNTIME | DL_FLAG_RPM_ACTIVE);
	return link ? devm_add_action_or_reset(device, release_link, link) : -ENODEV;
}

/* The platform bus turns a domain on only if it is the GPU's only one. */
static int hold_domains(struct device *device)
{
	int count =
		of_count_phandle_with_args(device->of_node, "power-domains", "#power-domain-cells");
	int error = 0;

	for (int i = 0; !error && count > 1 && i < count; i++)
		error = hold_domain(device, i);
	return error;
}

static void stop_clocks(void *data)
{
	struct hardware *hardware = data;

	clk_bulk_disable_unprepare(hardware->clock_count, hardware->clocks);
}

/* Firmware may leave the clock at its crystal's rate. The operating point sets the voltage too. */
static int choose_top_speed(struct device *device)
{
	static const char *const supplies[] = { "mali", NULL };
	unsigned long rate = ULONG_MAX;
	struct dev_pm_opp *point;
	int error = 0;

	if (!of_find_property(device->of_node, "operating-points-v2", NULL))
		return 0;
	if (of_find_property(device->of_node, "mali-supply", NULL))
		error = devm_pm_opp_set_regulators(device, supplies);
	error = error ?: devm_pm_opp_of_add_table(device);
	if (error)
		return error;
	point = dev_pm_opp_find_freq_floor(device, &rate);
	if (IS_ERR(point))
		return PTR_ERR_OR_ZERO(point);
	dev_pm_opp_put(point);
	return dev_pm_opp_set_rate(device, rate);
}

static int turn_on_supply(struct device *device, const char *name)
{
	int error = devm_regulator_get_enable_optional(device, name);

	return error == -ENODEV ? 0 : error;
}

int hardware_power_on(struct hardware *hardware)
{
	struct device *device = hardware->device;
	int error = turn_on_supply(device, "mali") ?: turn_on_supply(device, "sram") ?: hold_domains(device);

	if (error)
		return error;
	hardware->clock_count = devm_clk_bulk_get_all(device, &hardware->clocks);
	if (hardware->clock_count < 0)
		return hardware->clock_count;
	hardware->reset = devm_reset_control_array_get_optional_exclusive(device);
	if (hardware->reset_by_board && !hardware->reset)
		return -ENXIO;
	error = PTR_ERR_OR_ZERO(hardware->reset)
			?: clk_bulk_prepare_enable(hardware->clock_count, hardware->clocks)
			?: devm_add_action_or_reset(device, stop_clocks, hardware)
			?: reset_control_deassert(hardware->reset);
	/* A table that needs a vendor's own code is no reason to refuse the GPU. */
	if (!error && choose_top_speed(device))
		dev_warn(device,
			 "cannot set the highest operating point, so the GPU may be slow\n");
	return error;
}
