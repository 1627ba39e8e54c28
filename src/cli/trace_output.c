#include "trace_output.h"

#include "path.h"
#include "shown.h"
#include "site.h"

#include <dwfind/listing.h>
#include <inttypes.h>

enum {
	COUNT_WIDTH = 9,
	THOUSAND = 1000,
};

static void record_place(json_object *record, const struct dwfind_site *site)
{
	record_string(record, "function", site->function);
	record_string(record, "file", site->file);
	record_line(record, "line", site->line);
}

static void print_hit_record(const struct dwfind_hit *hit)
{
	json_object *record = record_new();
	record_string(record, "event", hit->event);
	record_number(record, "time", (int64_t)hit->time);
	record_number(record, "cpu", hit->cpu);
	if (hit->pid >= 0)
		record_number(record, "pid", hit->pid);
	else
		record_null(record, "pid");
	record_number(record, "tid", hit->tid);
	record_string(record, "command", hit->command);
	record_place(record, hit->site);
	if (hit->site->callee)
		record_string(record, "callee", hit->site->callee);
	record_add(record, "values", shown_members_to_json(hit->values));
	if (hit->has_duration)
		record_number(record, "duration", (int64_t)hit->duration);
	else if (hit->path)
		record_null(record, "duration");
	if (hit->path) {
		record_add(record, "result", shown_to_json(hit->result));
		record_path(record, hit->path);
	}
	record_print(record);
}

/* In the unit that leaves at most four digits. */
static void print_duration(uint64_t nanoseconds)
{
	static const char *const units[] = {" ns", " us", " ms", " s"};
	size_t unit = 0;
	for (; nanoseconds >= UINT64_C(10) * THOUSAND && unit + 1 < sizeof(units) / sizeof(*units);
	     unit++)
		nanoseconds /= THOUSAND;
	print_decimal(0, nanoseconds);
	print_string(STYLE_PLAIN, units[unit]);
}

static bool is_whole_function(const struct dwfind_site *site)
{
	return site->kind == DWFIND_SITE_ENTRY || site->kind == DWFIND_SITE_INLINE ||
	       site->kind == DWFIND_SITE_RETURN;
}

void print_hit(const struct command *command, const struct dwfind_hit *hit)
{
	if (command->json) {
		print_hit_record(hit);
		return;
	}
	print_string(STYLE_PLAIN, hit->command ?: "?");
	print_decimal(' ', (uint64_t)hit->tid);
	print_string(STYLE_PLAIN, "  ");
	print_string(STYLE_NAME, hit->path ? hit->site->function ?: hit->event : hit->event);
	if (hit->site->callee)
		print(" calls %s", hit->site->callee);
	for (const struct dwfind_shown *value = hit->values; value; value = value->next) {
		print_string(STYLE_PLAIN, " ");
		print_string(STYLE_FAINT, value->name);
		print_string(STYLE_FAINT, "=");
		print_shown(value);
	}
	if (hit->path)
		print_string(STYLE_PLAIN, hit->result ? " returned " : " ended");
	if (hit->result)
		print_shown(hit->result);
	if (hit->has_duration) {
		print_string(STYLE_PLAIN, " after ");
		print_duration(hit->duration);
	}
	if (!is_whole_function(hit->site) && !hit->path)
		print_source_place(hit->site->file, hit->site->line);
	print_newline();
	if (hit->path)
		print_path(hit->path, command->verbosity == VERBOSITY_DETAILED);
}

static void print_count_record(const struct dwfind_count *count)
{
	json_object *record = record_new();
	record_string(record, "event", count->event);
	record_place(record, count->site);
	record_number(record, "count", (int64_t)count->count);
	record_print(record);
}

static void print_count(const struct dwfind_count *count)
{
	print_styled(STYLE_NUMBER, "%*" PRIu64, COUNT_WIDTH, count->count);
	print_styled(STYLE_NAME, "  %s", count->event);
	print_source_place(count->site->file, count->site->line);
	print_newline();
}

static bool is_same_text(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

static bool is_of_listing(const struct dwfind_count *count, const struct dwfind_listing *listing)
{
	return is_same_text(count->site->file, listing->file) &&
	       is_same_text(count->site->function, listing->function);
}

/* The counts from `first` up to `end` are those of one FUNC:*. */
static void print_listing(const struct dwfind_listing *listing, const struct dwfind_count *first,
			  const struct dwfind_count *end)
{
	print_styled(STYLE_HEADING, "<%s@%s>", listing->function, listing->source ?: listing->file);
	print_newline();
	for (const struct dwfind_line *line = listing->lines; line; line = line->next) {
		const struct dwfind_count *count = first;
		while (count != end &&
		       (count->site->line != line->number || !is_of_listing(count, listing)))
			count = count->next;
		if (count != end)
			print_styled(STYLE_NUMBER, "%*" PRIu64, COUNT_WIDTH, count->count);
		else
			print("%*s", COUNT_WIDTH, "");
		print_styled(STYLE_FAINT, " %6u  ", line->number);
		if (line->text)
			print_source(count != end && count->count ? STYLE_PLAIN : STYLE_FAINT,
				     line->text, line->length);
		print_newline();
	}
}

static bool is_listed(const struct dwfind_count *count, const struct dwfind_listings *listings)
{
	for (size_t i = 0; listings && i < listings->count; i++)
		for (const struct dwfind_line *line = listings->items[i]->lines;
		     line && is_of_listing(count, listings->items[i]); line = line->next)
			if (line->number == count->site->line)
				return true;
	return false;
}

/* Gives the first count of the next probe. */
static const struct dwfind_count *print_line_counts(const struct dwfind_count *first)
{
	const struct dwfind_count *end = first;
	while (end && end->lines == first->lines)
		end = end->next;
	struct dwfind_listings *listings = NULL;
	dwfind_error_free(dwfind_list_lines(first->target, first->lines, &listings));
	for (size_t i = 0; listings && i < listings->count; i++)
		print_listing(listings->items[i], first, end);
	for (const struct dwfind_count *count = first; count != end; count = count->next)
		if (!is_listed(count, listings))
			print_count(count);
	dwfind_listings_free(listings);
	return end;
}

void print_counts(const struct command *command, const struct dwfind_count *counts)
{
	while (counts) {
		if (counts->lines && !command->json) {
			counts = print_line_counts(counts);
			continue;
		}
		(command->json ? print_count_record : print_count)(counts);
		counts = counts->next;
	}
}
