/*
 * Go's tables for three functions, written out. Go's own linker cannot leave out the runtime, which
 * is too big to fuzz. -DRELEASE=18, 20, 26 or 27 chooses the layout. The text has two parts, as in
 * a big program.
 *
 *	10 func visit() {		20 func leaf() {}
 *	11	weigh()			30 func other() // In assembly.
 *	12	leaf()
 *	13 }
 *	sample.h: 3 func weigh() { 4 scale(); 5 ... }, 7 func scale() { 8 ... }
 */

/* A value changes by `change`, and then holds from `from` up to `to`. */
.macro step change, from, to
	.if \change < 0
	.uleb128 -2 * (\change) - 1
	.else
	.uleb128 2 * (\change)
	.endif
	.uleb128 \to - \from
.endm

.macro function offset, name, line, flags, sizes, files, lines, inlining=steps, calls=data-1
	.balign 8
record_\name:
	.long \offset, name_\name - names, 0, 0, \sizes - steps, \files - steps, \lines - steps, 3, 0
#if RELEASE >= 20
	.long \line
#endif
	.byte 0, \flags, 0, 4
	.long 0, 0, \inlining - steps
	.long -1, -1, -1, \calls - data
.endm

.macro inlined name, start, parent, file, line, mark
#if RELEASE >= 20
	.long 0, name_\name - names, \mark - visit, \start
#else
	.short \parent, 0
	.long \file, \line, name_\name - names, \mark - visit
#endif
.endm

	.text
	.globl start
start:
visit:	sub $24, %rsp
v11:	nop
v4:	nop
v8:	test %eax, %eax
	je v5
	imul %eax, %eax
v5:	inc %eax
v12:	call leaf
v13:	add $24, %rsp
v_ret:	ret
v_end:	.balign 32, 0xcc
leaf:	ret
l_end:	.balign 32, 0xcc
end1:	.skip 64, 0xcc
other:	xor %eax, %eax
	nop
	nop
	jmp leaf
end2:

	.section .gopclntab, "aw"
	.balign 8
header:	.long 0xfffffff0 + (RELEASE / 20)
	.byte 0, 0, 1, 8
	.quad 3, 2
#if RELEASE >= 26
	.quad 0
#else
	.quad visit
#endif
	.quad names - header, lists - header, paths - header, steps - header, index - header
names:
name_visit:	.asciz "main.visit"
name_leaf:	.asciz "main.leaf"
name_other:	.asciz "main.other"
name_weigh:	.asciz "main.weigh"
name_scale:	.asciz "main.scale"
	.balign 4
lists:	.long 0, -1, second - paths
paths:	.asciz "/src/sample.go"
second:	.asciz "/src/sample.h"
steps:	.byte 0
v_sizes:
	step 1, visit, v11; step 24, v11, v_ret; step -24, v_ret, v_end; .byte 0
v_files:
	step 1, visit, v4; step 2, v4, v12; step -2, v12, v_end; .byte 0
v_lines:
	step 11, visit, v11; step 1, v11, v4; step -7, v4, v8; step 4, v8, v5; step -3, v5, v12
	step 7, v12, v13; step 1, v13, v_end; .byte 0
v_inlining:
	step 0, visit, v4; step 1, v4, v8; step 1, v8, v5; step -1, v5, v12; step -1, v12, v_end; .byte 0
l_zero:	step 1, leaf, l_end; .byte 0
l_lines:
	step 21, leaf, l_end; .byte 0
o_zero:	step 1, other, end2; .byte 0
o_lines:
	step 31, other, end2; .byte 0
	.balign 8
index:	.long 0, record_visit - index, leaf - visit, record_leaf - index
	.long end1 - visit, record_other - index, (end1 - visit) + (end2 - other)
	function 0, visit, 10, 0, v_sizes, v_files, v_lines, v_inlining, v_calls
	function leaf-visit, leaf, 20, 0, l_zero, l_zero, l_lines
	function end1-visit, other, 30, 4, o_zero, o_zero, o_lines
data:	.quad 0
v_calls:
	inlined weigh, 3, -1, 0, 11, v11
	inlined scale, 7, 0, 2, 4, v4
tables_end:

	.data
	.balign 8
parts:	.quad 0, end1 - visit, visit
	.quad end1 - visit, (end1 - visit) + (end2 - other), other
module:	.quad header, names, lists - names, lists - names
	.skip 18 * 8
	.quad visit, end2
	.skip (14 + (RELEASE / 20) * 2 + (RELEASE / 27) * 3) * 8
	.quad data
#if RELEASE >= 26
	.quad tables_end
#endif
	.quad parts, 2, 2

	.section .note.GNU-stack, ""
