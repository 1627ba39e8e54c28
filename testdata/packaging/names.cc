// Names for the shell to complete. The quoted symbols would run a command if it evaluated them.
namespace depot {
int fill(int level) { return level + 1; }
}

extern "C" int quarry_only_here(void) { return depot::fill(1); }

#define FUNCTION(name) asm(".text\n.type \"" name "\", @function\n\"" name "\": ret\n.size \"" name "\", 1")
FUNCTION("trap_one$(touch evaluated)");
FUNCTION("trap_two`touch evaluated`");
FUNCTION("trap_quote'$(touch evaluated)'");

int main() { return quarry_only_here(); }
