# GitHub's OpenAPI description, against which the fake GitHub checks every call.
if [ ! -f "$services/openapi/api.github.com.json" ]; then
  download=$(mktemp -d "$services/openapi.XXXXXX")
  npm pack --silent --pack-destination "$download" @octokit/openapi@24.0.0 >/dev/null
  tar -xzf "$download"/*.tgz -C "$download" --strip-components 2 package/generated/api.github.com.json
  rm -rf "$download"/*.tgz "$services/openapi"
  mv "$download" "$services/openapi"
fi
