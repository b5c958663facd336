goal: Make the code easier to change without changing what it does
tasks:
  - title: Find what is worth refactoring
    role: review
    description: Read the code and its history, and write docs/refactoring.md. Change no code yet.
    acceptance:
      - It ranks at most five problems, each with its files and what it costs those who work there
      - It lists the public behaviour that must not change
      - It records which tests pass and fail today
    checks: ["test -s docs/refactoring.md"]
    files: [docs/refactoring.md]
  - title: Pin today's behaviour with tests
    role: testing
    depends_on: [1]
    description: Cover the code that docs/refactoring.md names, through its public interface.
    acceptance:
      - The new tests pass on the code as it is, and cover its errors and edge cases
      - A bug found on the way is recorded in docs/refactoring.md, and not fixed
      - No production code changes
  - title: Remove dead and duplicated code
    role: backend
    depends_on: [2]
    acceptance:
      - Nothing that was removed is still referred to, also by name from configuration or templates
      - Each duplicated rule that the notes name now lives in one place
      - The tests pass unchanged
  - title: Restructure the worst parts
    role: backend
    depends_on: [3]
    description: Work down the ranking. Give each module one job, and separate logic from I/O.
    acceptance:
      - Each ranked problem is solved, or the notes say why it was left
      - Public interfaces, stored formats and messages are as before
      - There is no new dependency and no new import cycle
  - title: Bring the docs up to date
    role: docs
    depends_on: [4]
    acceptance:
      - No doc or comment names a file or function that is gone
      - docs/refactoring.md has a section "Outcome" that says what changed and what remains
    checks: ["grep -qi '^#.*outcome' docs/refactoring.md"]
