/* A linker folds busy_twin(), from another unit, into this function. */
void idle_twin(volatile long n) { while (n--); }
