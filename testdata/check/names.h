int get_name(const char *path, int flags);
int count_names(void);
void on_update(void);
int in_assembly(int value);
