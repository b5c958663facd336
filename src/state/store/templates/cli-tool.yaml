goal: Build a command-line tool that works well by hand and in scripts
tasks:
  - title: Set up the command and its tests
    role: backend
    description: Use the repository's language and its usual argument parser. Add an entry point and a test runner.
    acceptance:
      - --help and --version print to stdout and exit 0
      - An unknown flag is named on stderr, with a non-zero exit code
      - One documented command runs the tests
  - title: Implement the main commands
    role: backend
    depends_on: [1]
    description: Do what the goal asks. Keep the logic apart from parsing and printing, so that it can be tested alone.
    acceptance:
      - Each command has help with an example, and tests of its logic
      - Results go to stdout, and progress and errors to stderr
      - A file argument also takes - for stdin, where that makes sense
  - title: Add settings and output for scripts
    role: backend
    depends_on: [2]
    acceptance:
      - A flag beats the environment, which beats the settings file, and a test shows it
      - With --json, stdout is valid JSON and nothing else
      - There is no colour when stdout is not a terminal or NO_COLOR is set
  - title: Handle bad input and interruptions
    role: testing
    depends_on: [3]
    description: Test the built command as a separate process, and mend what those tests find.
    acceptance:
      - A missing, empty or malformed input gives one message with the cause and the next step, and no stack trace
      - Ctrl+C leaves no half-written file
      - A closed pipe, as with head, ends the command quietly
  - title: Package and document it
    role: docs
    depends_on: [4]
    description: Make it installable in the ecosystem's usual way, and write docs/usage.md.
    acceptance:
      - The README's installation steps work from a fresh checkout
      - docs/usage.md covers every command, flag and exit code, with examples that were run
    checks: ["test -s docs/usage.md"]
