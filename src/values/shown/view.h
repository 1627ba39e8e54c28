/*
 * How to show an object, decided from its type alone: which terms to read, and what to make of
 * them. A view holds no DIE, and knows nothing of what will do the reading.
 */
#ifndef VALUES_SHOWN_VIEW_H
#define VALUES_SHOWN_VIEW_H

#include "values/languages/container.h"

#include <dwfind/shown.h>

enum {
	VIEW_MAX_TEXT = 512,
};

enum view_kind {
	VIEW_NUMBER,  /* `term`, shown as `shown`. A pointer's target is in `parts`. */
	VIEW_WIDE,    /* An integer of 128 bits. */
	VIEW_FLOAT,   /* Of `size` bytes; 10 for the x87's. */
	VIEW_NAME,    /* Just `text`. */
	VIEW_TEXT,    /* At most `size` bytes from `term`: `length` of them, or up to a NUL. */
	VIEW_LIST,    /* As many of `parts` as `length` says. */
	VIEW_OBJECT,  /* `parts` */
	VIEW_VARIANT, /* `text`, and its `parts`. */
	VIEW_CHOICE,  /* The part whose `selector` is `term`, or else the default. */
	VIEW_RESULT,  /* An errno where `term` is one, and else its one part. */
};

struct view {
	struct view *next;
	struct view *parts;
	const char *name;
	enum view_kind kind;
	enum dwfind_shown_kind shown;

	/* For a text: a load at its start, or bytes, or the command. */
	const struct dwfind_term *term;
	const struct dwfind_term *high; /* The bits beyond the 64 of `term`. */
	const struct dwfind_term *length;

	uint64_t size;
	const char *text;
	const struct dwfind_enumerator *enumerators;
	uint64_t selector;
	bool is_default;
	bool is_cut;	  /* The object has more members, or the text may have more bytes. */
	bool is_code;	  /* The number is worth a symbol. */
	bool is_optional; /* The choice is C++'s, of a value or nullopt. */
};

enum view_flags {
	VIEW_FOLLOWS = 1,	/* A pointer to a record comes with that record. */
	VIEW_KERNEL_RESULT = 2, /* A number from -4095 to -1 is an errno. */
};

/* The view is in the arena of the inspector's maker. What cannot be shown has a missing term. */
MUST_USE struct dwfind_error *view_of(const struct inspector *inspector, struct object object,
				      unsigned flags, struct view **view);
/* The same for an array whose type lacks its `length`. */
MUST_USE struct dwfind_error *view_of_array(const struct inspector *inspector, struct object array,
					    const struct dwfind_term *length, struct view **view);
/* Replaces each whole term of the view and of its parts. */
void view_rewrite(struct view *view, term_rewriter *rewrite, void *data);

/* Where a view's terms get their numbers. */
struct view_source {
	dwfind_term_reader *number;
	/* As much of a text as can be read, up to its `size`. No `data` where nothing can. */
	struct bytes (*text)(void *data, const struct view *text);
	/* The function at an address, or NULL. */
	const char *(*symbol)(void *data, uint64_t address, struct arena *arena);
	void *data;
	bool has_bad_pointers; /* A pointer to a text that cannot be read is shown as a pointer. */
	/*
	 * For a condition, which must tell apart what reads alike. A name with no number is then a
	 * variant, and an optional's value is the part of a variant with no name.
	 */
	bool is_for_test;
};

/* A NULL view is missing. The result is in `arena`, and NULL without memory. Safe on any thread. */
struct dwfind_shown *view_show(const struct view *view, const struct view_source *source,
			       struct arena *arena);

#endif
