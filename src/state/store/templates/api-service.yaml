goal: Build an HTTP API with a written contract, access control and tests
tasks:
  - title: Write the contract and set up the service
    role: backend
    description: Describe the resources that the goal needs in openapi.yaml, and start a service with a test runner.
    acceptance:
      - openapi.yaml gives every operation's request, responses and one shared shape for errors
      - A health endpoint answers 200, and a test requests it
      - The port and other settings come from the environment
    checks: ["grep -q '^openapi:' openapi.yaml"]
  - title: Implement the resources
    role: backend
    depends_on: [1]
    description: Implement each operation of the contract, with storage that outlasts a restart.
    acceptance:
      - Invalid input gets a 4xx answer that names the field, and an unknown id gets 404
      - Lists are paginated in a stable order, with a largest page size
      - Each operation has a test of success and one of refusal
  - title: Add authentication and authorisation
    role: security
    depends_on: [2]
    acceptance:
      - Every operation but the health endpoint answers 401 without valid credentials
      - A test shows that one caller can neither read nor change another's resources
      - Credentials are neither stored nor logged in the clear
  - title: Make it fit to operate
    role: devops
    depends_on: [3]
    acceptance:
      - Each request logs one structured line with an id, its status and its duration
      - An oversized body gets 413, and a caller over the rate limit gets 429 with Retry-After
      - An unexpected error gets 500 with no internal detail
      - On SIGTERM, requests under way finish before the service exits
  - title: Test against the contract and document it
    role: testing
    depends_on: [4]
    acceptance:
      - Tests call the running service and validate its answers against openapi.yaml
      - docs/api.md shows how to start the service, get credentials and make a first call
    checks: ["test -s docs/api.md"]
