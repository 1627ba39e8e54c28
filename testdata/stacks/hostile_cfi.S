/* x86-64 functions that fault under unusual or absurd CFI. main() calls the one named by FUNCTION. */
.macro function name, cfi:vararg
	.type \name, @function
\name:
	.cfi_startproc
	nop
	.cfi_escape \cfi
	movl $1, 0
	.cfi_endproc
	.size \name, . - \name
.endm

	.text
/* The CFA is truly rsp + 8, by way of: breg7 0; lit3; lit5; swap; minus; lit2; shl; plus */
function roundabout, 0x0f, 9, 0x77, 0, 0x33, 0x35, 0x16, 0x1c, 0x32, 0x24, 0x22
/* The CFA is: skip -3 */
function endless_expression, 0x0f, 3, 0x2f, 0xfd, 0xff
/* The CFA is: lit1; lit0; div */
function division_by_zero, 0x0f, 3, 0x31, 0x30, 0x1b
/* The CFA is: plus */
function empty_stack, 0x0f, 1, 0x22
/* The return address keeps its value. */
function same_return, 0x08, 16

	.globl main
	.type main, @function
main:
	.cfi_startproc
	call FUNCTION
	ret
	.cfi_endproc
	.size main, . - main
	.section .note.GNU-stack, "", @progbits
