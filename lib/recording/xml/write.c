/* A recording as XML. */
#include <inttypes.h>
#include <libxml/xmlwriter.h>
#include <math.h>
#include <sodium.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/number.h"
#include "base/output.h"
#include "base/progress.h"
#include "recording/file.h"
#include "recording/operands.h"

/* A <bytes> element stays far below the 10 MB that XML parsers allow a text. */
enum {
	BYTES_PER_LINE = 32,
	BYTES_PER_ELEMENT = 1 << 16
};

/* For progress, an action takes about as long to write as this many bytes of data. */
enum {
	ACTION_WORK = 512
};

struct writer {
	xmlTextWriterPtr xml;
	const struct recording *recording;
};

static void begin(const struct writer *writer, const char *element)
{
	xmlTextWriterStartElement(writer->xml, BAD_CAST element);
}

static void end(const struct writer *writer)
{
	xmlTextWriterEndElement(writer->xml);
}

static void put_text(const struct writer *writer, const char *name, const char *value)
{
	xmlTextWriterWriteAttribute(writer->xml, BAD_CAST name, BAD_CAST value);
}

static void put_hex(const struct writer *writer, const char *name, uint64_t value)
{
	xmlTextWriterWriteFormatAttribute(writer->xml, BAD_CAST name, "0x%" PRIx64, value);
}

static void put_decimal(const struct writer *writer, const char *name, uint64_t value)
{
	xmlTextWriterWriteFormatAttribute(writer->xml, BAD_CAST name, "%" PRIu64, value);
}

static void write_hex_lines(const struct writer *writer, const uint8_t *bytes, size_t size)
{
	byte_array text = { 0 };

	for (size_t done = 0; done < size; done += BYTES_PER_LINE) {
		size_t part = MIN(size - done, BYTES_PER_LINE), room = 2 * part + 1;

		if (size > BYTES_PER_LINE)
			ARRAY_PUSH(text, '\n');
		sodium_bin2hex((char *)bytes_extend(&text, room), room, bytes + done, part);
		text.count--; /* its NUL */
	}
	xmlTextWriterWriteRawLen(writer->xml, text.items, (int)text.count);
	ARRAY_FREE(text);
}

static void write_bytes(const struct writer *writer, const uint64_t *address, const uint8_t *bytes,
			size_t size)
{
	for (size_t done = 0; done < size; done += BYTES_PER_ELEMENT) {
		begin(writer, "bytes");
		if (address)
			put_hex(writer, "address", *address + done);
		write_hex_lines(writer, bytes + done, MIN(size - done, BYTES_PER_ELEMENT));
		end(writer);
		progress_advance(MIN(size - done, BYTES_PER_ELEMENT));
	}
}

static void write_regions(const struct writer *writer, const char *element,
			  const region_array *regions)
{
	ARRAY_FOR_EACH(region, *regions) {
		begin(writer, element);
		put_hex(writer, "address", region->address);
		put_hex(writer, "size", region->size);
		put_text(writer, "access", access_names[region->access]);
		end(writer);
	}
}

static void put_reals(const struct writer *writer, const char *name, const double *values,
		      size_t count)
{
	xmlTextWriterStartAttribute(writer->xml, BAD_CAST name);
	for (size_t i = 0; i < count; i++)
		xmlTextWriterWriteFormatString(writer->xml, "%s%s", i ? " " : "",
					       number_format_real(values[i]).text);
	xmlTextWriterEndAttribute(writer->xml);
}

static void write_image_settings(const struct writer *writer, const struct image_settings *settings)
{
	begin(writer, "image");
	put_text(writer, "layout", image_layout_names[settings->layout]);
	put_text(writer, "order", image_order_names[settings->order]);
	put_text(writer, "resize", settings->resize ? "true" : "false");
	put_reals(writer, "scale", &settings->scale, 1);
	put_reals(writer, "mean", settings->mean, IMAGE_COLOURS);
	put_reals(writer, "std", settings->deviation, IMAGE_COLOURS);
	end(writer);
}

/* An end that is left out is infinite. */
static void write_domain(const struct writer *writer, const struct domain *domain)
{
	begin(writer, "domain");
	if (domain->low > -INFINITY)
		put_reals(writer, "low", &domain->low, 1);
	if (domain->high < INFINITY)
		put_reals(writer, "high", &domain->high, 1);
	if (domain->allows_nan)
		put_text(writer, "nan", "true");
	end(writer);
}

static void write_port(const struct writer *writer, const struct port *port)
{
	begin(writer, "port");
	put_text(writer, "name", port->name);
	put_text(writer, "role", role_names[port->role]);
	put_text(writer, "binding", binding_names[port->binding]);
	put_text(writer, "type", type_names[port->type]);
	if (port->stored_type != port->type)
		put_text(writer, "stored-type", type_names[port->stored_type]);
	xmlTextWriterStartAttribute(writer->xml, BAD_CAST "shape");
	for (size_t i = 0; i < port->rank; i++)
		xmlTextWriterWriteFormatString(writer->xml, "%s%" PRIu64, i ? " " : "",
					       port->shape[i]);
	xmlTextWriterEndAttribute(writer->xml);
	put_hex(writer, "address", port->address);
	if (port->is_overwritten)
		put_text(writer, "overwritten", "true");
	if (port->directness)
		put_text(writer, "direct", directness_names[port->directness]);
	for (size_t i = 0; i < port->loop_count; i++) {
		begin(writer, "loop");
		put_decimal(writer, "count", port->loops[i].count);
		put_decimal(writer, "stride", port->loops[i].stride);
		end(writer);
	}
	if (port->image.is_given)
		write_image_settings(writer, &port->image);
	if (port->domain.is_limited)
		write_domain(writer, &port->domain);
	end(writer);
}

static void write_entry_list(const struct writer *writer, const char *element,
			     const entry_list *list)
{
	ARRAY_FOR_EACH(index, *list) {
		begin(writer, element);
		put_text(writer, "entry", writer->recording->entries.items[*index].name);
		end(writer);
	}
}

static void write_unless_zero(const struct writer *writer, const char *element,
			      const char *attribute, uint64_t value)
{
	if (!value)
		return;
	begin(writer, element);
	put_decimal(writer, attribute, value);
	end(writer);
}

static void write_span(const struct writer *writer, const char *element, struct gpu_span span)
{
	if (!span.size)
		return;
	begin(writer, element);
	put_hex(writer, "address", span.address);
	put_hex(writer, "size", span.size);
	end(writer);
}

static void write_action(const struct writer *writer, const struct action *action)
{
	/* Like an assembler's directives, these two apply to the action that follows. */
	write_unless_zero(writer, "origin", "line", action->origin);
	write_unless_zero(writer, "delay", "ns", action->delay_ns);
	begin(writer, opcodes[action->opcode].name);
	OPERANDS_FOR_EACH(operand, writer->recording, action->opcode)
		if (operand_is_shown(action, operand))
			put_text(writer, operand->name,
				 operand_format(writer->recording, operand,
						operand_get(action, operand))
					 .text);
	if (action->label)
		put_text(writer, "label", action->label);
	if (action->facts.time_us)
		put_decimal(writer, "took-us", action->facts.time_us);
	if (action->facts.is_chained)
		put_text(writer, "chained", "true");
	ARRAY_FOR_EACH(extent, action->extents)
		write_bytes(writer, &extent->address, extent->bytes, extent->size);
	write_span(writer, "overwrites", action->facts.overwrites);
	write_span(writer, "writes-first", action->facts.writes_first);
	ARRAY_FOR_EACH(relocation, action->relocations) {
		begin(writer, "relocation");
		if (relocation->place)
			put_hex(writer, "place", relocation->place);
		put_decimal(writer, "buffer", relocation->buffer);
		put_hex(writer, "addend", relocation->addend);
		if (relocation->shift)
			put_decimal(writer, "shift", relocation->shift);
		end(writer);
	}
	end(writer);
	progress_advance(ACTION_WORK);
}

static void write_vector(const struct writer *writer, const struct vector *vector)
{
	begin(writer, "vector");
	put_decimal(writer, "seed", vector->seed);
	ARRAY_FOR_EACH(value, vector->values) {
		begin(writer, value->expected ? "expect" : "give");
		put_text(writer, "port", writer->recording->ports.items[value->port].name);
		if (value->is_rounded)
			put_hex(writer, "checksum", value->checksum);
		write_bytes(writer, NULL, value->bytes, value->size);
		end(writer);
	}
	end(writer);
}

static void write_recording(const struct writer *writer, const struct recording *recording)
{
	begin(writer, "recording");
	put_decimal(writer, "version", recording_version(recording));
	put_text(writer, "kind", recording->kind == GR_KIND_OBJECT ? "object" : "container");
	put_text(writer, "gpu", recording->sku->name);
	put_hex(writer, "product", recording->product);
	put_hex(writer, "cores", recording->cores);
	if (recording->most_cores)
		put_decimal(writer, "most-cores", recording->most_cores);
	put_text(writer, "addressing", recording->relocatable ? "relocatable" : "fixed-address");
	if (recording->stripped)
		put_text(writer, "stripped", "true");
	if (recording->source)
		put_text(writer, "source", recording->source);
	write_regions(writer, "map", &recording->mappings);
	write_regions(writer, "buffer", &recording->buffers);
	ARRAY_FOR_EACH(address, recording->scratch) {
		begin(writer, "scratch");
		put_hex(writer, "address", *address);
		end(writer);
	}
	ARRAY_FOR_EACH(memory, recording->per_core) {
		begin(writer, "per-core");
		put_hex(writer, "address", memory->address);
		put_hex(writer, "bytes", memory->bytes);
		end(writer);
	}
	ARRAY_FOR_EACH(port, recording->ports)
		write_port(writer, port);
	ARRAY_FOR_EACH(entry, recording->entries) {
		begin(writer, "entry");
		put_text(writer, "name", entry->name);
		write_entry_list(writer, "needs", &entry->needs);
		write_entry_list(writer, "spoils", &entry->spoils);
		ARRAY_FOR_EACH(action, entry->actions)
			write_action(writer, action);
		xmlTextWriterFullEndElement(writer->xml);
	}
	ARRAY_FOR_EACH(vector, recording->vectors)
		write_vector(writer, vector);
	end(writer);
}

/* Errors stay in the stream, for its owner to report. */
static int write_to_stream(void *stream, const char *bytes, int size)
{
	fwrite(bytes, 1, (size_t)size, stream);
	return size;
}

static uint64_t measure_work(const struct recording *recording)
{
	uint64_t work =
		recording_upload_size(recording) + recording_action_count(recording) * ACTION_WORK;

	ARRAY_FOR_EACH(vector, recording->vectors)
		ARRAY_FOR_EACH(value, vector->values)
			work += value->size;
	return work;
}

void xml_write(const struct recording *recording, FILE *stream)
{
	struct writer writer = { xmlNewTextWriter(xmlOutputBufferCreateIO(write_to_stream, NULL,
									  stream, NULL)),
				 recording };

	if (!writer.xml)
		out_of_memory();
	xmlTextWriterSetIndent(writer.xml, 1);
	xmlTextWriterSetIndentString(writer.xml, BAD_CAST "  ");
	xmlTextWriterStartDocument(writer.xml, NULL, "UTF-8", NULL);
	output_begin_progress(stream, "writing XML", measure_work(recording));
	write_recording(&writer, recording);
	progress_end();
	xmlTextWriterEndDocument(writer.xml);
	xmlFreeTextWriter(writer.xml);
}
