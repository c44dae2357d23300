openapi: 3.1.0
info:
  title: Berth's portal
  version: "1"
  description: |
    What the portal's page uses, and scripts may. A script sends `Authorization: Bearer TOKEN`. The page has a cookie, and
    sends the `csrf` that it got at sign-in as `X-Berth-Csrf` with every request.

    Times are seconds since 1970, lengths of time are seconds, and memory is in mebibytes. A job's id is "12" or, for a
    task of an array, "12_4". Text is as its author wrote it, so escape it. Later releases may add members.

    Any request may get an Error: 400 for bad input, 401 without a sign-in, 403 for what the user may not do (or a revoked
    user), 404, 405 for a method that the route lacks, 409 for what the cluster refuses, 411 for a body in chunks, 413 for a
    body over 5 MiB, 421 for a Host that is not the portal's name, 429 (with Retry-After) for over 20 requests a second after
    the first 200, and 503 if the cluster does not answer.
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /sign-in:
    get:
      summary: The ways to sign in
      security: []
      responses:
        "200": {description: The ways, content: {application/json: {schema: {$ref: "#/components/schemas/SignInWays"}}}}
        default: {$ref: "#/components/responses/Error"}
  /session:
    post:
      summary: Sign in
      description: |
        With the ticket of a one-time link (`/#sign-in=TICKET`), with a user and a password, or with neither behind a
        single-sign-on proxy. Sets the cookie.
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {ticket: {type: string}, user: {type: string}, password: {type: string}}
      responses:
        "200":
          description: Signed in
          content:
            application/json:
              schema:
                type: object
                required: [user, csrf]
                properties: {user: {type: string}, csrf: {type: string}}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: Who is signed in
      responses:
        "200":
          description: The user
          content: {application/json: {schema: {type: object, required: [user], properties: {user: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Sign out, and close the session's desktops, terminals and apps. Their jobs go on.
      description: With a token, it revokes that token.
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /tokens:
    get:
      summary: My tokens
      responses:
        "200":
          description: The tokens
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Token"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Make a token. Only a signed-in page may, and a user may have 20.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties: {name: {type: string, maxLength: 100}, days: {type: integer, minimum: 1, maximum: 365}}
      responses:
        "200":
          description: The token, with the secret that is shown only now. It lasts 90 days unless `days` is given.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Token"
                  - {type: object, required: [secret], properties: {secret: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /tokens/{id}:
    delete:
      summary: Revoke a token
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /account:
    get:
      summary: My accounts, share, usage and limits
      responses:
        "200": {description: Mine, content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}}
        default: {$ref: "#/components/responses/Error"}
  /disks:
    get:
      summary: My use of each configured file system
      responses:
        "200":
          description: The disks
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Disk"}}}}
        default: {$ref: "#/components/responses/Error"}
  /apps:
    get:
      summary: The types of desktop, terminal and web app
      responses:
        "200":
          description: The types
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/AppType"}}}}
        default: {$ref: "#/components/responses/Error"}
  /apps/{id}/launch:
    post:
      summary: Submit a job of the type with this name
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {time_limit: {type: integer, description: Rounded up to whole minutes}}}}}
      responses:
        "200": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}
  /jobs:
    get:
      summary: A page of jobs
      description: Live jobs come running first and then by priority. Past ones come newest first.
      parameters:
        - {name: whose, in: query, schema: {enum: [mine, all], default: mine}}
        - {name: when, in: query, schema: {enum: [live, past], default: live}}
        - {name: days, in: query, description: How far back past jobs go, schema: {type: integer, default: 7, maximum: 366}}
        - {name: only, in: query, schema: {enum: [apps]}}
        - name: search
          in: query
          description: Words, each of which must be in the id, name, user, account, partition, state or nodes
          schema: {type: string}
        - {name: offset, in: query, schema: {type: integer, default: 0, maximum: 100000}}
        - {name: limit, in: query, schema: {type: integer, default: 50, maximum: 1000}}
      responses:
        "200":
          description: The page
          content:
            application/json:
              schema:
                type: object
                required: [jobs, total]
                properties: {jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}, total: {type: integer}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Submit a batch script, or ask what would become of it
      description: It runs in the environment of the user's login shell. A refusal is an Error with sbatch's words.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [script]
              properties:
                script: {type: string}
                folder: {type: string, description: "Where it runs: by default the home folder, which a relative path is in"}
                test_only: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}:
    get:
      summary: One job, with why it waits or how it ended
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200": {description: The job, content: {application/json: {schema: {$ref: "#/components/schemas/JobDetail"}}}}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}/log:
    get:
      summary: Up to 256 KiB of my job's output
      parameters:
        - $ref: "#/components/parameters/Id"
        - {name: stream, in: query, schema: {enum: [output, error], default: output}}
        - {name: offset, in: query, description: "The last answer's `next`. Without it, the file's end comes.", schema: {type: integer}}
      responses:
        "200": {description: A part, content: {application/json: {schema: {$ref: "#/components/schemas/LogPart"}}}}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}/{action}:
    post:
      summary: Cancel, hold or release a job
      parameters:
        - $ref: "#/components/parameters/Id"
        - {name: action, in: path, required: true, schema: {enum: [cancel, hold, release]}}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}/extend:
    post:
      summary: Give an app more time, up to its type's `max_time`, if no waiting job has been promised its node
      parameters: [{$ref: "#/components/parameters/Id"}]
      requestBody:
        content: {application/json: {schema: {type: object, required: [by], properties: {by: {type: integer, description: Rounded up to whole minutes}}}}}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}/open:
    post:
      summary: The way into a web app, for a signed-in page
      description: Within a minute, have the browser post a form to `url` with the field `ticket`, in a window of its own.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "200":
          description: The form
          content:
            application/json:
              schema: {type: object, required: [url, ticket], properties: {url: {type: string}, ticket: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}/screen:
    get:
      summary: A WebSocket that carries RFB to my desktop or virtual machine
      description: |
        A page offers two subprotocols, `binary` and `csrf.CSRF`, and gets `binary`. A message may take 1 MiB. A refusal
        comes in place of the upgrade.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "101": {description: Connected}
        default: {$ref: "#/components/responses/Error"}
  /jobs/{id}/terminal:
    get:
      summary: A WebSocket to a new shell in any running job of mine
      description: |
        It opens as `screen` does. What comes is the terminal's bytes, and it closes when the shell ends. What is sent is
        frames of up to 64 KiB: four bytes of length, least significant first, and then either `i` and keystrokes, or `w`
        and the window's size as text, "ROWS COLUMNS". The first must be a size.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "101": {description: Connected}
        default: {$ref: "#/components/responses/Error"}
  /cluster:
    get:
      summary: The partitions and nodes that I may see
      responses:
        "200": {description: The cluster, content: {application/json: {schema: {$ref: "#/components/schemas/Cluster"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schedule:
    get:
      summary: The jobs that run or have been promised a start, and the reservations
      responses:
        "200":
          description: The schedule
          content:
            application/json:
              schema:
                type: object
                required: [now, blocks]
                properties: {now: {type: integer}, blocks: {type: array, items: {$ref: "#/components/schemas/Block"}}}
        default: {$ref: "#/components/responses/Error"}
  /modules:
    get:
      summary: The software modules
      responses:
        "200":
          description: The modules
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [name, versions]
                  properties: {name: {type: string}, versions: {type: array, items: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    Done: {description: Done, content: {application/json: {schema: {type: object}}}}
    Error: {description: Refused, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Accepted: {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}}
  schemas:
    Error:
      type: object
      required: [message, hint]
      properties:
        message: {type: string}
        hint: {type: string, description: "The cause and the way out: several lines, or none"}
    SignInWays:
      type: object
      required: [cluster, password, proxy]
      properties: {cluster: {type: string}, password: {type: boolean}, proxy: {type: boolean}}
    Token:
      type: object
      required: [id, name, made, expires]
      properties: {id: {type: string}, name: {type: string}, made: {type: integer}, expires: {type: integer}}
    Account:
      type: object
      required: [user, accounts, limits]
      properties:
        user: {type: string}
        accounts:
          type: array
          description: Empty until the first job, on a site that enrols users then
          items:
            type: object
            required: [name, is_default, qos, share, use, fair_share, hours, account_hours]
            properties:
              name: {type: string}
              is_default: {type: boolean}
              qos: {type: array, items: {type: string}}
              share: {type: number, description: "My part of the account's shares, from 0 to 1"}
              use: {type: number, description: "My part of the account's recent use, from 0 to 1"}
              fair_share: {type: number, description: "From 0 to 1. With more, my jobs go sooner."}
              hours: {type: number, description: "My billed hours, after decay"}
              account_hours: {type: number, description: "The whole account's"}
        limits:
          type: array
          items:
            type: object
            required: [owner, name, resource, limit, used]
            properties:
              owner: {type: string, description: 'Such as "the QOS normal"'}
              name: {type: string, description: 'As sacctmgr calls it: "MaxTRESPerUser"'}
              resource: {type: string, description: '"cpu", "mem", "gres/gpu", or "jobs" for a count of jobs and for minutes of wall time'}
              limit: {type: integer}
              used: {type: [integer, "null"], description: Null for a limit on each job by itself}
    Disk:
      type: object
      required: [path, is_quota, used_bytes, limit_bytes, used_files, limit_files, problem]
      properties:
        path: {type: string}
        is_quota: {type: boolean, description: "Otherwise it has no quota for me, and the figures are the whole file system's"}
        used_bytes: {type: integer}
        limit_bytes: {type: [integer, "null"]}
        used_files: {type: integer}
        limit_files: {type: [integer, "null"]}
        problem: {type: [string, "null"], description: Why there are no figures}
    AppKind: {enum: [desktop, vm, terminal, web]}
    AppType:
      type: object
      required: [name, about, kind, partition, cpus, memory, gpus, gpu_model, time_limit, max_time, available, in_use, start, problem]
      properties:
        name: {type: string}
        about: {type: string}
        kind: {$ref: "#/components/schemas/AppKind"}
        partition: {type: string}
        cpus: {type: integer}
        memory: {type: integer}
        gpus: {type: integer}
        gpu_model: {type: string}
        time_limit: {type: integer, description: By default}
        max_time: {type: integer}
        available: {type: [integer, "null"], description: "How many the free nodes have room for; null if nodes are private"}
        in_use: {type: integer, description: Among the jobs that I may see}
        start: {type: [integer, "null"], description: When one that I launched now would start at the latest}
        problem: {type: [string, "null"], description: Why I could not launch one}
    Accepted:
      type: object
      required: [id, advice, forecast]
      properties:
        id: {type: [string, "null"], description: Null for `test_only`}
        advice: {type: array, items: {type: string}}
        forecast:
          description: Only for `test_only`
          type: [object, "null"]
          required: [start, partition, nodes, cpus]
          properties: {start: {type: integer}, partition: {type: string}, nodes: {type: string}, cpus: {type: integer}}
    Job:
      type: object
      required: [id, label, name, user, is_mine, account, qos, partition, state, reason, is_held, submitted, start, end, elapsed,
                 time_limit, nodes, node_count, cpus, memory, gpus, exit_code, app, app_kind]
      properties:
        id: {type: string, description: 'For the waiting tasks of an array, as "12_[5-9]"'}
        label: {type: string, description: 'As squeue shows it: "12_[5-9]"'}
        name: {type: string}
        user: {type: string}
        is_mine: {type: boolean}
        account: {type: string}
        qos: {type: string}
        partition: {type: string}
        state:
          enum: [PENDING, RUNNING, SUSPENDED, COMPLETING, COMPLETED, CANCELLED, FAILED, TIMEOUT, NODE_FAIL, DEADLINE, REQUEUED,
                 OUT_OF_MEMORY, PREEMPTED]
        reason: {type: string, description: "Why it waits, in plain words. Empty for other jobs."}
        is_held: {type: boolean}
        submitted: {type: integer}
        start: {type: [integer, "null"], description: "For a waiting job, the start that it has been promised"}
        end: {type: [integer, "null"], description: "For a running job, when it reaches its limit"}
        elapsed: {type: integer}
        time_limit: {type: [integer, "null"]}
        nodes: {type: string}
        node_count: {type: integer}
        cpus: {type: integer}
        memory: {type: integer}
        gpus: {type: integer}
        exit_code: {type: [integer, "null"]}
        app: {type: [string, "null"], description: The name of its type}
        app_kind: {oneOf: [{$ref: "#/components/schemas/AppKind"}, {type: "null"}]}
    JobDetail:
      allOf:
        - $ref: "#/components/schemas/Job"
        - type: object
          required: [why, folder, has_log, has_error_log, efficiency, is_ready, problem]
          properties:
            why:
              type: array
              description: The lines of `berth why`
              items:
                type: object
                required: [text, time, depth]
                properties:
                  text: {type: string}
                  time: {type: [integer, "null"], description: 'Finishes the sentence, after " at "'}
                  depth: {type: integer}
            folder: {type: string}
            has_log: {type: boolean}
            has_error_log: {type: boolean, description: Whether its errors go to a file of their own}
            efficiency:
              description: Of a job that has ended, or one of mine that runs
              type: [object, "null"]
              required: [cpu, memory, peak_memory, time]
              properties:
                cpu: {type: number, description: "The part of its cores' time that it used, from 0 to 1"}
                memory: {type: [number, "null"], description: Its peak as a part of what it held}
                peak_memory: {type: integer}
                time: {type: [number, "null"], description: The part of its time limit that it used}
            is_ready: {type: boolean, description: Whether it is an app of mine that takes connections now}
            problem: {type: [string, "null"], description: "For an app of mine that failed, its last words, such as what to install"}
    LogPart:
      type: object
      required: [path, exists, text, offset, next, size]
      properties:
        path: {type: string}
        exists: {type: boolean}
        text: {type: string}
        offset: {type: integer, description: "Where `text` begins. It is 0 again if the file has become shorter."}
        next: {type: integer}
        size: {type: integer}
    Cluster:
      type: object
      required: [name, partitions, nodes]
      properties:
        name: {type: string}
        partitions:
          type: array
          items:
            type: object
            required: [name, is_default, is_up, max_time, running, waiting]
            properties:
              name: {type: string}
              is_default: {type: boolean}
              is_up: {type: boolean}
              max_time: {type: [integer, "null"]}
              running: {type: integer}
              waiting: {type: integer}
        nodes:
          type: array
          items:
            type: object
            required: [name, state, reason, partitions, features, cpus, used_cpus, memory, used_memory, gpus, used_gpus, gpu_model]
            properties:
              name: {type: string}
              state: {enum: [online, reserved, offline]}
              reason: {type: string}
              partitions: {type: array, items: {type: string}}
              features: {type: array, items: {type: string}}
              cpus: {type: integer}
              used_cpus: {type: integer}
              memory: {type: integer}
              used_memory: {type: integer}
              gpus: {type: integer}
              used_gpus: {type: integer}
              gpu_model: {type: string}
    Block:
      type: object
      required: [kind, id, name, user, is_mine, start, end, nodes]
      properties:
        kind: {enum: [running, planned, reservation]}
        id: {type: string, description: Empty for a reservation}
        name: {type: string}
        user: {type: string}
        is_mine: {type: boolean}
        start: {type: integer}
        end: {type: [integer, "null"], description: Null if it has no limit}
        nodes:
          type: array
          items:
            type: object
            required: [name, cpus]
            properties:
              name: {type: string}
              cpus: {type: integer, description: "For a planned job, the whole node or an even part of what it asks for; 0 for a reservation"}
