#include <coroutine>
volatile int sink;
struct Job {
	struct promise_type {
		Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
		std::suspend_always initial_suspend() { return {}; }
		std::suspend_always final_suspend() noexcept { return {}; }
		void return_void() {}
		void unhandled_exception() {}
	};
	std::coroutine_handle<promise_type> handle;
};
namespace n { struct C {
__attribute__((noinline)) Job go(int id)
{
	co_await std::suspend_always{};
	sink = id + 1;
}
__attribute__((noinline)) Job go(long id)
{
	co_await std::suspend_always{};
	sink = id + 2;
}
}; }
template <class T> __attribute__((noinline)) static Job tt(T id)
{
	co_await std::suspend_always{};
	sink = id + 3;
}
void run(Job job) { while (!job.handle.done()) job.handle.resume(); job.handle.destroy(); }
int main() { n::C c; run(c.go(1)); run(c.go(1L)); run(tt(1)); run(tt(1L)); }
