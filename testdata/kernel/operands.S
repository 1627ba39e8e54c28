/* One marker, whose operands are the string OPERANDS. Its note was written before a move by SHIFT. */
#ifndef SHIFT
#define SHIFT 0
#endif

	.text
	.globl spot
	.type spot, %function
spot:
.Lspot:	nop
	nop
	.size spot, . - spot

	.data
	.globl counter
counter: .dc.a 0, 0
.Lsemaphore: .dc.a 0

	.section .stapsdt.base, "a"
.Lbase:	.byte 0

	.section .note.stapsdt, "", %note
	.balign 4
	.4byte 8, 2f - 1f, 3
	.asciz "stapsdt"
1:	.dc.a .Lspot - SHIFT, .Lbase - SHIFT, .Lsemaphore - SHIFT
	.asciz "test"
	.asciz "spot"
	.asciz OPERANDS
2:	.balign 4
