goal: Find this project's security weaknesses, and fix the serious ones
tasks:
  - title: Map what can be attacked
    role: security
    description: Read the code and write docs/security/threat-model.md. Send nothing to any deployed system.
    acceptance:
      - It lists every place where outside input enters, with its file
      - It names the data worth protecting, who may reach it, and where that is enforced
    checks: ["test -s docs/security/threat-model.md"]
    files: [docs/security/threat-model.md]
  - title: Review the code
    role: security
    depends_on: [1]
    description: >-
      Follow each input to where it is used. Look for injection, missing access checks, unsafe paths and addresses,
      unsafe deserialisation and weak cryptography. Write docs/security/code-review.md.
    acceptance:
      - Each finding has a file and line, a severity, the way it can be reached, and a fix
      - Every entry point of the threat model is covered, also those where nothing was found
    checks: ["test -s docs/security/code-review.md"]
    files: [docs/security/code-review.md]
  - title: Review dependencies, secrets and settings
    role: security
    depends_on: [1]
    description: Run the ecosystem's audit tool, and search the files and their history for secrets. Write docs/security/supply-chain.md.
    acceptance:
      - Each advisory is listed with the version that fixes it and whether this project reaches the flaw
      - A secret is reported by its place, never by its value, as one to be replaced
      - A tool that could not run is reported as such, and not as a clean result
    checks: ["test -s docs/security/supply-chain.md"]
    files: [docs/security/supply-chain.md]
  - title: Fix the serious findings and report
    role: security
    depends_on: [2, 3]
    acceptance:
      - Each critical or high finding in the code is fixed, with a test that fails without the fix
      - docs/security/report.md lists every finding as fixed or open, and what only the owner can do
    checks: ["test -s docs/security/report.md"]
