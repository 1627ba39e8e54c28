/* x86-64 functions with a rule of each kind. They are never run. */
	.text
	.globl kinds, trampoline, _start
	.type kinds, @function
kinds:
	.cfi_startproc
	nop
	.cfi_remember_state
	.cfi_def_cfa %rbp, 16
	.cfi_offset %rbp, -16
	.cfi_register %rbx, %rsi
	.cfi_undefined %r12
	.cfi_same_value %r13
	.cfi_val_offset %r14, -32
	.cfi_escape 0x10, 15, 3, 0x77, 8, 0x06 /* r15 is saved at: rsp+8, deref */
	nop
	.cfi_restore %rbx
	nop
	.cfi_restore_state
	ret
	.cfi_endproc
	.size kinds, . - kinds

	.type trampoline, @function
trampoline:
	.cfi_startproc
	.cfi_signal_frame
	ret
	.cfi_endproc
	.size trampoline, . - trampoline

	.type _start, @function
_start:
	.cfi_startproc
	.cfi_undefined %rip
	hlt
	.cfi_endproc
	.size _start, . - _start

	.type damaged, @function
damaged:
	.cfi_startproc
	.cfi_escape 0x0b /* Restores a state that was never remembered. */
	ret
	.cfi_endproc
	.size damaged, . - damaged

	.section .note.GNU-stack, "", @progbits
