/* Checking many files, and handing their reports over in order. */
#include "base/parallel.h"
#include "check/check_image.h"
#include "target/target.h"

#include <sys/stat.h>

enum {
	/* From this size on, a file has enough units to keep all cores busy by itself. */
	LARGE_FILE_SIZE = 32 << 20,
	/* Warnings come before the reports of their batch, so this must not follow the jobs. */
	FILES_PER_BATCH = 4 * MAX_WORKERS,
};

struct outcome {
	struct report report;
	struct dwfind_error *error;
};

/* Files that are checked side by side. */
struct batch {
	struct dwfind_context *context;
	const struct rule_set *rules;
	const char *const *names;
	struct outcome *outcomes;
	bool shows_progress;
};

static void hand_over(struct outcome *outcome, dwfind_report_handler *handler, void *data)
{
	handler(data, outcome->error ? NULL : &outcome->report.shown, outcome->error);
	report_release(&outcome->report);
	error_release(&outcome->error);
}

struct dwfind_error *dwfind_check_target(struct dwfind_target *target,
					 const struct dwfind_check_options *options,
					 dwfind_report_handler *handler, void *data)
{
	struct rule_set rules;
	TRY(rules_choose(options, &rules));
	for (size_t i = 0; i < target_image_count(target); i++) {
		struct outcome outcome = {0};
		outcome.error = check_image(target_image(target, i), &rules, true, &outcome.report);
		hand_over(&outcome, handler, data);
	}
	return NULL;
}

static struct dwfind_error *check_file(void *data, size_t index)
{
	const struct batch *batch = data;
	struct outcome *outcome = &batch->outcomes[index];
	struct dwfind_target *target;
	outcome->error = dwfind_target_open(batch->context, batch->names[index], &target);
	if (outcome->error)
		return NULL;
	outcome->error = check_image(target_image(target, 0), batch->rules, batch->shows_progress,
				     &outcome->report);
	dwfind_target_close(target);
	return NULL;
}

static bool is_large(const char *name)
{
	struct stat status;
	return stat(name, &status) == 0 && status.st_size >= LARGE_FILE_SIZE;
}

static size_t batch_size(const char *const *names, size_t most)
{
	size_t count = 0;
	while (count < most && count < FILES_PER_BATCH && !is_large(names[count]))
		count++;
	return count > 0 ? count : 1;
}

struct dwfind_error *dwfind_check_files(struct dwfind_context *context, const char *const *names,
					size_t count, const struct dwfind_check_options *options,
					dwfind_report_handler *handler, void *data)
{
	struct rule_set rules;
	TRY(rules_choose(options, &rules));
	AUTO_FREE struct outcome *outcomes = calloc(FILES_PER_BATCH, sizeof(*outcomes));
	TRY_ALLOC(outcomes);

	for (size_t done = 0, size = 0; done < count; done += size) {
		size = batch_size(names + done, count - done);
		struct batch batch = {context, &rules, names + done, outcomes, count == 1};
		context_progress(context, "checking files", done, count);
		TRY(parallel_for(context->jobs, size, check_file, &batch));
		context_progress(context, NULL, 0, 0);
		for (size_t i = 0; i < size; i++)
			hand_over(&outcomes[i], handler, data);
	}
	return NULL;
}
