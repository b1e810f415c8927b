#include <libxml/xmlwriter.h>

#include "base/text.h"
#include "verify/report.h"

/* XML has no way to write most control characters. */
static void put_attribute(xmlTextWriterPtr xml, const char *name, const char *text)
{
	char *printable = text_printable(text);

	xmlTextWriterWriteAttribute(xml, BAD_CAST name, BAD_CAST printable);
	free(printable);
}

/* Ends the element too. */
static void put_messages(xmlTextWriterPtr xml, const struct verdict *verdict, enum level level)
{
	ARRAY_FOR_EACH(finding, verdict->findings) {
		char *printable = text_printable(finding->message);

		if (finding->level == level)
			xmlTextWriterWriteFormatString(xml, "%s\n", printable);
		free(printable);
	}
	xmlTextWriterEndElement(xml);
}

/* To JUnit, a test that could not be run is an error, and one that was run can only fail. */
static bool is_error(const struct finding *failure)
{
	return failure && failure->rule == &rule_unreadable;
}

static void write_case(xmlTextWriterPtr xml, const struct verdict *verdict)
{
	const struct finding *failure = verdict_failure(verdict);
	bool warned = false;

	xmlTextWriterStartElement(xml, BAD_CAST "testcase");
	put_attribute(xml, "classname", "grverify");
	put_attribute(xml, "name", verdict->path);
	if (failure) {
		xmlTextWriterStartElement(xml, BAD_CAST(is_error(failure) ? "error" : "failure"));
		put_attribute(xml, "type", failure->rule->name);
		put_attribute(xml, "message", failure->message);
		put_messages(xml, verdict, LEVEL_ERROR);
	}
	ARRAY_FOR_EACH(finding, verdict->findings)
		warned = warned || finding->level == LEVEL_WARNING;
	if (warned) {
		xmlTextWriterStartElement(xml, BAD_CAST "system-err");
		put_messages(xml, verdict, LEVEL_WARNING);
	}
	xmlTextWriterEndElement(xml);
}

static void start_totals(xmlTextWriterPtr xml, const char *element, const verdict_array *verdicts)
{
	size_t failures = 0, errors = 0;

	ARRAY_FOR_EACH(verdict, *verdicts) {
		errors += is_error(verdict_failure(verdict));
		failures += verdict_failure(verdict) && !is_error(verdict_failure(verdict));
	}
	xmlTextWriterStartElement(xml, BAD_CAST element);
	put_attribute(xml, "name", "grverify");
	xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "tests", "%zu", verdicts->count);
	xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "failures", "%zu", failures);
	xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "errors", "%zu", errors);
}

void report_junit(FILE *stream, const verdict_array *verdicts)
{
	xmlBufferPtr text = xmlBufferCreate();
	xmlTextWriterPtr xml = text ? xmlNewTextWriterMemory(text, 0) : NULL;

	if (!xml)
		out_of_memory();
	xmlTextWriterSetIndent(xml, 1);
	xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL);
	start_totals(xml, "testsuites", verdicts);
	start_totals(xml, "testsuite", verdicts);
	ARRAY_FOR_EACH(verdict, *verdicts)
		write_case(xml, verdict);
	xmlTextWriterEndDocument(xml);
	xmlFreeTextWriter(xml);
	fputs((const char *)xmlBufferContent(text), stream);
	xmlBufferFree(text);
}
