// Functions whose ends are hard to find. FIRST and LAST mark the lines that -L must give.
volatile int sink;

struct Pair {
	int a, b;
};

struct Bin {
	int size, used;
	Pair pair;
	Bin(int n);
	~Bin();
	int operator<<(int n) const;
	int operator()(int n);
};

Bin::Bin(int n) // FIRST Bin::Bin
	: size{n},
	  used(sink),
	  pair{1, 2}
{
	sink = n;

} // LAST Bin::Bin

Bin::~Bin() // FIRST Bin::~Bin
{
	sink = used;

} // LAST Bin::~Bin

int Bin::operator<<(int n) const // FIRST Bin::operator<<
{
	return size << n;

} // LAST Bin::operator<<

int Bin::operator()(int n) // FIRST Bin::operator()
{
	return used += n;

} // LAST Bin::operator()

int defaults(Pair pair = {1, 2}, // FIRST defaults
	     int n = int{3})
{
	return pair.a + n;

} // LAST defaults

int raw(int n) // FIRST raw
{
	sink = 1'000; if (n) { sink = '}';
	}
	return R"x(" )" }
})x"[n];

} // LAST raw

int guarded(void (*callback)()) try { // FIRST guarded
	callback();
	return 1;
}
catch (int) {
	return 2;
}
catch (...) {
	return 3;

} // LAST guarded

template <typename T> auto twice(T value) -> decltype(T{} + T{}) // FIRST twice<int>
{
	return value + value + sink;

} // LAST twice<int>

template int twice(int);

template <typename T> struct Table {
	T insert(T value);
};

// GCC declares this on the line of its scope, and clang on the line of its name.
template <typename T>
T Table<T>::
insert(T value)
{
	return value + sink;

}

template struct Table<int>;

template <typename F> __attribute__((noinline)) int apply(int n, F function)
{
	return function(n);
}

int main(int argc, char **)
{
	int steps[] = {1, 2};
	return apply(steps[argc], [](int n) {
		return Bin(n)(n);

	}) + apply(argc, [argc](int n) { return n * argc; });
}
