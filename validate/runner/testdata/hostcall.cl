// One lane prints through the hostcall buffer a few times, in two rows each time.
typedef struct { ulong next, active; uint service, control; } Header;
typedef struct { global Header *headers; global ulong *payloads; ulong doorbell, free, ready, mask; } Buffer;

static ulong call(volatile global Buffer *b, ulong descriptor, ulong first, ulong second) {
	const ulong packet = b->free, index = packet & b->mask;
	volatile global Header *header = b->headers + index;
	volatile global ulong *row = b->payloads + 512 * index;
	b->free = header->next;
	row[0] = descriptor, row[1] = first, row[2] = second;
	header->active = 1, header->service = 2, header->control = 1, header->next = b->ready;
	__atomic_store_n(&b->ready, packet, __ATOMIC_RELEASE);
	while (__atomic_load_n(&header->control, __ATOMIC_ACQUIRE)) {}
	header->next = b->free;
	b->free = packet + b->mask + 1;
	return row[0];
}

kernel void prints(global ulong *printed) {
	global Buffer *b = (global Buffer *)((constant ulong *)__builtin_amdgcn_implicitarg_ptr())[10];
	enum { BEGIN = 1, END = 2, WORDS = 32 };
	ulong total = 0;
	for (int i = 0; i < 3; i++) {
		const ulong id = call(b, BEGIN | 2 * WORDS, 0, 0x0a64253d6e /* "n=%d\n" */);
		total += call(b, id | END | WORDS, (uint)-7, 0);
	}
	*printed = total;
}
