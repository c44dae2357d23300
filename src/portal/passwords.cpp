#include "portal/passwords.h"

#include <security/pam_appl.h>

#include <cstdlib>
#include <cstring>

namespace berth::portal {
namespace {

/// PAM frees the answers.
int converse(int count, const pam_message** messages, pam_response** answers, void* password) {
    *answers = static_cast<pam_response*>(std::calloc(count, sizeof(pam_response)));
    if (*answers == nullptr) return PAM_BUF_ERR;
    for (int place = 0; place < count; ++place) {
        if (messages[place]->msg_style == PAM_PROMPT_ECHO_OFF)
            (*answers)[place].resp = ::strdup(static_cast<const char*>(password));
    }
    return PAM_SUCCESS;
}

bool passes(int (*step)(pam_handle_t*, int), const std::string& service, const std::string& user,
            std::string password) {
    const pam_conv conversation{converse, password.data()};
    pam_handle_t* pam = nullptr;
    if (user.contains('\0') || ::pam_start(service.c_str(), user.c_str(), &conversation, &pam) != PAM_SUCCESS)
        return false;
    const int status = step(pam, PAM_DISALLOW_NULL_AUTHTOK);
    ::pam_end(pam, status);
    return status == PAM_SUCCESS;
}

}  // namespace

bool is_password(const std::string& service, const std::string& user, const std::string& password) {
    return !password.empty() && !password.contains('\0') && passes(::pam_authenticate, service, user, password);
}

bool is_account_open(const std::string& service, const std::string& user) {
    return passes(::pam_acct_mgmt, service, user, "");
}

}  // namespace berth::portal
