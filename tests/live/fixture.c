#include "fixture.h"

process subject;
int port;
static int orders;

void start_subject(const char *prefix) {
    orders = 0;
    process_start(&subject, "%s " SUBJECT, prefix);
}

void find_port(void) {
    process_await(&subject, "listening on ");
    port = (int)strtol(strrchr(subject.error, ':') + 1, NULL, 10);
}

void start_listening_subject(const char *prefix) {
    char all[1024];
    snprintf(all, sizeof all, "LAPSE_LISTEN=0 %s", prefix);
    start_subject(all);
    find_port();
}

long order(const char *format, ...) {
    char line[256], label[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    process_tell(&subject, line);
    process_tell(&subject, "\n");
    snprintf(label, sizeof label, "[%d] ", ++orders);
    return strtol(process_await(&subject, label), NULL, 10);
}

/* The subject's answers must fit what a process keeps of its output, so the pauses grow. */
void await_answer(const char *question, long answer) {
    for (int pause = 1; order("%s", question) != answer; pause++) {
        assert_true(pause < 300);
        sleep_ms(pause);
    }
}

void start_reader(process *reader, const char *flags) {
    process_start(reader, LAPSE_PROGRAM " record -f -o " TRACE " --connect %d %s", port, flags);
    process_await(reader, "attached to live_subject");
}

void detach_reader(process *reader) {
    kill(reader->pid, SIGINT);
    assert_int_equal(process_wait(reader), 0);
    assert_contains(reader->error, "detached");
}

const char *control(const char *words) {
    expect_success(LAPSE_PROGRAM " control -c %d --format csv %s", port, words);
    for (char *ending; (ending = strchr(ran.output, '\r'));)
        memmove(ending, ending + 1, strlen(ending));
    return ran.output + strcspn(ran.output, "\n") + (ran.output[0] != '\0');
}

lp_os_file fresh_file(const char *path) {
    lp_os_file file;
    assert_int_equal(lp_os_create_file(&file, path, true), 0);
    return file;
}

lp_session *attach_session(const char *path) {
    char address[16];
    snprintf(address, sizeof address, "%d", port);
    lp_os_file file = fresh_file(path);
    lapse_error error;
    lp_session *session = lp_session_attach(address, 0, &file, &error);
    assert_non_null(session);
    return session;
}
