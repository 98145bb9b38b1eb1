from doris_agent.cli import app

app(prog_name="doris-agent")
