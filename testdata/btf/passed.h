/* Types that between them meet each rule of the calling conventions of x86-64 and AArch64. */
#define KEPT __attribute__((noinline))
#define USED __asm__ volatile("")
/* Through a pointer, so that the caller knows nothing of what the function uses. */
#define CALL(function) (*(__typeof__(function) *volatile *)&(__typeof__(function) *){function})

struct empty {};
struct bytes { char a, b[2]; };
struct ints { int a, b, c; };
struct longs { long a, b; };
struct real_first { double a; long b; };
struct shared_word { float a; int b; float c; };
struct floats { float a, b[2]; };
struct doubles { double a[4]; };
struct extended { long double a; };
struct bits { unsigned long a : 9, b : 50, c : 12; };
struct __attribute__((packed)) packed { char a; int b; };
struct big { char a; long b[3]; };
struct aligned_big { __int128 a; long b; };
union either { double a; long b; };
union wide { __int128 whole; long halves[2]; };
