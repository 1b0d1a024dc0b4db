// With no other service in the code object, the compiler builds printf's into the library's hostcall.
// This needs no header, and so compiles at once.
extern "C" __attribute__((device)) int printf(const char *, ...);

extern "C" __attribute__((global)) void hello() {
    printf("hello\n");
    printf("%s is %d\n", "the answer", 42);
}
