"""Join the pure logic to git: combine, update, status, answers and replay."""
