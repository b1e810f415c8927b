/* The values that a port may hold. */
#ifndef RECORDING_DOMAIN_H
#define RECORDING_DOMAIN_H

#include "recording/recording.h"

/* The least and the greatest element of the port's type in its domain, as bits. */
uint64_t domain_low_bits(const struct port *port);
uint64_t domain_high_bits(const struct port *port);
/* For ends that were written as text: 0.1 stands for the float that is nearest to it. */
void domain_round_fractions(struct port *port);
bool domain_check(const struct port *port, struct diag *diag);
/* Narrows `domain` to what `other` allows too. It may become empty, which port_check() refuses. */
void domain_intersect(struct domain *domain, const struct domain *other);
bool domain_holds(const struct port *port, const uint8_t *element);

struct domain_text {
	char text[80];
};

/* Such as "0 to 255", or "-inf to 1, or NaN". */
struct domain_text domain_describe(const struct port *port);
/* With all the digits that tell it from its neighbours. */
struct domain_text element_describe(enum gr_type type, uint64_t bits);

#endif
