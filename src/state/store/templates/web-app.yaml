goal: Build a web application with accounts, stored data and a tested interface
tasks:
  - title: Set up the application and its tests
    role: backend
    description: >-
      Use the stack that the repository or the goal already names; otherwise choose a common one.
      Serve a first page, and record the choice with its reasons in docs/architecture.md.
    acceptance:
      - One documented command starts the application from a fresh checkout
      - One documented command runs the tests, and one of them requests the first page
      - Settings come from the environment, and no secret is committed
    checks: ["test -s docs/architecture.md"]
  - title: Model and store the data
    role: data
    depends_on: [1]
    description: Define the records that the goal needs, with migrations and a layer that reads and writes them.
    acceptance:
      - The migrations build the schema from an empty database, and running them again changes nothing
      - Required fields, uniqueness and relations are enforced by the database
      - Tests run against a database of their own
  - title: Add accounts and sign-in
    role: security
    depends_on: [2]
    description: Let people register, sign in and sign out. Prefer the framework's own mechanism or a well-kept library.
    acceptance:
      - Passwords are stored only as salted, slow hashes
      - A wrong password and an unknown account get the same answer
      - Session cookies are HttpOnly and SameSite, and signing out ends the session on the server
  - title: Build the main features on the server
    role: backend
    depends_on: [3]
    description: Let a signed-in user create, list, change and delete the records that the goal is about.
    acceptance:
      - Invalid input is refused with a message for each field, and nothing is stored
      - A test shows that one user can neither read nor change another's private records
      - Requests that change data are protected against cross-site forgery
  - title: Build the pages
    role: frontend
    depends_on: [4]
    description: Give each feature its page, with shared navigation.
    acceptance:
      - Every list has an empty state, and a failed form keeps what was typed
      - Every field has a label, and every action works by keyboard
      - Pages are usable at a width of 360 pixels
  - title: Test the main journey and describe deployment
    role: testing
    depends_on: [5]
    description: Drive the running application as a user would, and write docs/deployment.md.
    acceptance:
      - One test registers, signs in, creates a record, changes it and signs out
      - docs/deployment.md lists every setting, and how to build, migrate and start in production
    checks: ["test -s docs/deployment.md"]
