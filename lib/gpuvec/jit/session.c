/* SPDX-License-Identifier: MIT */
/* Talks to a helper, and puts into words whatever goes wrong with it. */
#include "gpuvec/jit/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "gpuvec/jit/locate.h"

#define HELPER "the compiler's helper program"

static int stop(gvec_session *session)
{
    const int status = session->process ? gvec_process_stop(session->process) : GVEC_UNKNOWN_END;

    session->process = NULL;
    return status;
}

static bool break_off(gvec_session *session, int error, char cause[GVEC_CAUSE_BYTES])
{
    const int status = stop(session);
    char text[128];

    if (error == ETIMEDOUT)
        snprintf(cause, GVEC_CAUSE_BYTES,
                 HELPER " gave no answer in %" PRId32 " s (GPUVEC_JIT_TIMEOUT)", session->patience);
    else if (error == EPROTO)
        snprintf(cause, GVEC_CAUSE_BYTES, HELPER " does not belong to this version of libgpuvec");
    else if (error != EPIPE)
        snprintf(cause, GVEC_CAUSE_BYTES, HELPER " cannot be reached: %s",
                 strerror_r(error, text, sizeof text));
    else if (status == GVEC_UNKNOWN_END)
        snprintf(cause, GVEC_CAUSE_BYTES, HELPER " ended without an answer");
    else if (WIFSIGNALED(status))
        snprintf(cause, GVEC_CAUSE_BYTES, HELPER " was killed by signal %d", WTERMSIG(status));
    else
        snprintf(cause, GVEC_CAUSE_BYTES, HELPER " ended without an answer, with status %d",
                 WEXITSTATUS(status));
    return false;
}

static bool receive(gvec_session *session, gvec_message_kind wanted, gvec_blob *body,
                    char cause[GVEC_CAUSE_BYTES])
{
    gvec_message_kind kind;
    gvec_blob got;
    const int error =
        gvec_message_receive(gvec_process_socket(session->process), session->patience, &kind, &got);

    if (error)
        return break_off(session, error, cause);
    if (kind == wanted && (kind != GVEC_MESSAGE_GREETING || got.bytes == sizeof session->nvrtc)) {
        *body = got;
        return true;
    }
    if (kind == GVEC_MESSAGE_REFUSAL)
        snprintf(cause, GVEC_CAUSE_BYTES, "%s", (const char *)got.data);
    else
        break_off(session, EPROTO, cause);
    free(got.data);
    return false;
}

static bool start(gvec_session *session, const gvec_helper_settings *settings,
                  char cause[GVEC_CAUSE_BYTES])
{
    char found[PATH_MAX];
    char architecture[16];
    char toolkit[16];
    char text[128];
    char *const arguments[] = {settings->program ? settings->program : found, architecture, toolkit,
                               NULL};

    if (!settings->program)
        gvec_locate_helper(found);
    snprintf(architecture, sizeof architecture, "%" PRId32, settings->architecture);
    snprintf(toolkit, sizeof toolkit, "%" PRId32, settings->toolkit);

    const int error = gvec_process_start(arguments, settings->environment, &session->process);

    if (error == ECANCELED)
        snprintf(cause, GVEC_CAUSE_BYTES, "the process is ending");
    else if (error)
        snprintf(cause, GVEC_CAUSE_BYTES, HELPER " %.700s does not start: %s%s", arguments[0],
                 strerror_r(error, text, sizeof text),
                 error == ENOENT ? "; install it, or name it in GPUVEC_JIT_HELPER" : "");
    return !error;
}

bool gvec_session_open(gvec_session *session, const gvec_helper_settings *settings,
                       char cause[GVEC_CAUSE_BYTES])
{
    const uint64_t hash = gvec_helper_settings_hash(settings);
    gvec_blob greeting;

    session->patience = settings->patience;
    if (session->process && session->settings_hash == hash &&
        gvec_process_is_quiet(session->process))
        return true;
    stop(session);
    session->settings_hash = hash;
    if (!start(session, settings, cause) ||
        !receive(session, GVEC_MESSAGE_GREETING, &greeting, cause)) {
        stop(session);
        return false;
    }
    memcpy(&session->nvrtc, greeting.data, sizeof session->nvrtc);
    session->nvrtc.path[sizeof session->nvrtc.path - 1] = '\0';
    free(greeting.data);
    return true;
}

bool gvec_session_compile(gvec_session *session, const char *request, gvec_blob *cubin,
                          char cause[GVEC_CAUSE_BYTES])
{
    const int error = gvec_message_send(gvec_process_socket(session->process), session->patience,
                                        GVEC_MESSAGE_REQUEST, request, strlen(request));

    return error ? break_off(session, error, cause)
                 : receive(session, GVEC_MESSAGE_CUBIN, cubin, cause);
}

void gvec_session_close(gvec_session *session)
{
    stop(session);
}
