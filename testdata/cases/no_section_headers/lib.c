const int count_limit = 7;
__thread int count_depth;
__attribute__((noipa)) int count_one(int *p) { return ++*p; }
int count_two(int *p) { return count_one(p) + count_one(p); }
