# OpenAI's own types of its chat API, against which ifu's requests and the scripted server are checked.
if [ ! -f "$services/openai/installed" ]; then
  python3 -m venv --clear "$services/openai"
  "$services/openai/bin/pip" install --quiet openai==3.77.0
  touch "$services/openai/installed"
fi
