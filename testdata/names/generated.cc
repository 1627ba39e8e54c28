// Functions that the compiler makes up, and whose names a demangler spells in its own way.
#include <string>
#include <utility>

volatile int sink;

struct Left { virtual void left() { sink = 1; } };
struct Right { virtual void right(int) const { sink = 2; } virtual ~Right() {} };
struct Both : Left, Right { void right(int) const override { sink = 3; } };
struct Shared : virtual Right { void right(int) const override { sink = 4; } };

struct Base { Base(int n) { sink = n; } };
struct OldHeir { OldHeir(int n) { sink = n; } };
struct Heir : OldHeir { using OldHeir::OldHeir; };

struct Handle {
	typedef void (*safe_bool)(Left);
	operator safe_bool() const { sink = 5; return nullptr; }
};

thread_local std::string per_thread = "a";

template <class Call> void keep(Call call) { Call moved = std::move(call); moved(Base(1)); }
inline void captures(std::string text) { keep([text](Base) { sink = text.size(); }); }

int main()
{
	Both both;
	Shared shared;
	Heir heir(6);
	captures(per_thread);
	keep([text = per_thread](Base) { sink = text.size(); });
	return Handle() != nullptr;
}
