/* An aarch64 stepped() for steps.c, in the shape of elfutils bug 21174: it is described only in
 * .debug_frame, and the CIE has no rule for x30. */
	.cfi_sections .debug_frame
	.text
	.globl stepped
	.type stepped, %function
stepped:
	.cfi_startproc
	stp x29, x30, [sp, -32]!
	.cfi_def_cfa_offset 32
	.cfi_offset 29, -32
	.cfi_offset 30, -24
	mov x29, sp
	.cfi_def_cfa_register 29
	str x0, [x29, 24]
	bl callee
	ldr x0, [x29, 24]
	ldp x29, x30, [sp], 32
	.cfi_restore 30
	.cfi_restore 29
	.cfi_def_cfa 31, 0
	ret
	.cfi_endproc
	.size stepped, . - stepped
	.section .note.GNU-stack, "", %progbits
