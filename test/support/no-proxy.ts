/** Every server in a test is on loopback, where a developer's proxy cannot reach it. */
for (const name of Object.keys(process.env)) {
  if (/^(https?|all|no)_proxy$/i.test(name)) delete process.env[name];
}
