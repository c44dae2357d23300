/// What answers each route. docs/openapi.yaml says what they take and give.
#pragma once

#include "webapi/call.h"

namespace berth::webapi {

Verdict<Json> get_account(Call& call);
Verdict<Json> get_disks(Call& call);

Verdict<Json> get_apps(Call& call);
Verdict<Json> launch_app(Call& call);
Verdict<Json> submit_script(Call& call);

Verdict<Json> get_jobs(Call& call);
Verdict<Json> get_job(Call& call);
Verdict<Json> get_log(Call& call);
Verdict<Json> cancel_job(Call& call);
Verdict<Json> hold_job(Call& call);
Verdict<Json> release_job(Call& call);
Verdict<Json> extend_job(Call& call);

Verdict<Json> get_cluster(Call& call);
Verdict<Json> get_schedule(Call& call);
Verdict<Json> get_modules(Call& call);
/// Its text, in Prometheus's format.
Verdict<Json> get_metrics(Call& call);

/// The number of the caller's running web app, for the portal to make a ticket of.
Verdict<Json> find_web_app(Call& call);

/// Unless they refuse, these take over the portal's socket and return when it is done with.
Verdict<Json> connect_screen(Call& call);
Verdict<Json> connect_web_app(Call& call);
Verdict<Json> connect_terminal(Call& call);

}  // namespace berth::webapi
