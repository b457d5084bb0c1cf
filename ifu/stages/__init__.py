"""The steps of an IFU. Each joins the pure logic to git, a runner or the forge."""
