# GitHub's OpenAPI description, against which the fake GitHub checks every call.
npm_file openapi @octokit/openapi@24.0.0 generated/api.github.com.json
