"""For gdb: steps through a program, and prints the depth, the function and the line of each stop."""

import gdb

gdb.execute("break main", to_string=True)
gdb.execute("run", to_string=True)
while True:
    frame, depth = gdb.newest_frame(), 0
    if not frame.function() or frame.name().startswith("__libc"):
        break
    outer = frame
    while outer := outer.older():
        depth += 1
    print("STOP", depth, frame.name(), frame.find_sal().line)
    gdb.execute("step", to_string=True)
