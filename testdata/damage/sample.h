#define KEEP __attribute__((noinline))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct node {
	int id;
	unsigned kind : 3;
	enum { RED, BLACK } colour;
	struct node *next;
	const char *name;
	short grid[2][3];
	union {
		int (*hook)(struct node *);
		long word;
	};
} node_t;

struct pair {
	long left, right;
};

extern volatile int sink;
int other(node_t *node);
void start(void);

static inline int scale(int value)
{
	return sink = value * 3;
}

static inline int weigh(const struct node *node, int bias)
{
	int weight = scale(node->id) + bias;
	return node->kind ? scale(weight) : weight;
}

#ifdef __cplusplus
}
#endif
