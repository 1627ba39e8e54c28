# Symbols that overlap: padding, a marker, aliases, an inner label and code with no size.
	.text
	.type __pfx_outer, @function
__pfx_outer:
	.skip 16, 0x90
	.size __pfx_outer, 16

	.globl a_marker, outer, __outer
	.type outer, @function
	.type __outer, @function
a_marker:
__outer:
outer:
	.skip 8, 0x90
inner_label:
	.skip 8, 0x90
	.size outer, 16
	.size __outer, 16

	.globl _start
_start:
	.skip 16, 0x90
