from tests.clients.godot import project

ENV = {}
USES_SHIPPED_TRANSPORT = True


def command(folder):
    ENV.update(project.environment(folder))
    files = {"driver.gd": (project.HERE / "driver.gd").read_text()}
    return [*project.lay_out(folder, files, {}), "--script", "driver.gd"]
