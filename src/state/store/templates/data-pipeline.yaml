goal: Build a data pipeline that can be rerun safely and accounts for every record
tasks:
  - title: Define the data and set up the project
    role: data
    description: Describe the sources and the output in docs/data-contract.md, and add small invented samples and a test runner.
    acceptance:
      - The contract gives each field's type, unit, and whether it may be empty, and names the key of a record
      - The samples include a duplicate, a missing value, a malformed record and text outside ASCII
    checks: ["test -s docs/data-contract.md"]
  - title: Read the sources
    role: data
    depends_on: [1]
    acceptance:
      - Input is read in batches or as a stream, so memory does not grow with its size
      - A source that is missing or unreachable fails the run with its name, after a bounded number of retries
      - Credentials come from the environment and are never logged
  - title: Validate and transform the records
    role: data
    depends_on: [1]
    description: Write each rule as a function without I/O.
    acceptance:
      - A record that breaks the contract is set aside with the reason, and the rest go on
      - Duplicates are resolved by a documented rule
      - Tests cover empty values, time zones and rounding wherever the data has them
  - title: Write the output
    role: data
    depends_on: [1]
    acceptance:
      - Writing the same batch twice gives the same output as writing it once
      - A failure in the middle of a batch leaves the earlier output intact
  - title: Join the stages into one command
    role: backend
    depends_on: [2, 3, 4]
    acceptance:
      - A run reports how many records were read, written, merged as duplicates and set aside, and the numbers add up
      - An interrupted run resumes without losing or repeating a record
      - The exit code is non-zero when a stage fails or too many records are set aside
  - title: Test it end to end and write the runbook
    role: testing
    depends_on: [5]
    acceptance:
      - A test runs the samples through the command and compares the whole output with an expected file
      - docs/runbook.md says how to schedule it, reprocess a period and deal with records that were set aside
    checks: ["test -s docs/runbook.md"]
