// With no other service in the code object, the compiler builds printf's into the library's hostcall.
// This needs no header, and so compiles at once.
extern "C" __attribute__((device)) int printf(const char *, ...);

extern "C" __attribute__((global)) void hello(int *p) {
    const int id = __builtin_amdgcn_workitem_id_x();
    p[id] = 1;
    printf("hello from %d\n", id);
}
