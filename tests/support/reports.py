"""Reports made from values, for the renderers' tests."""

from msgspec.structs import replace

from ifu.model.conflicts import (
    Candidate,
    Conflict,
    Decision,
    Declined,
    Dropped,
    Patch,
    PathConflict,
)
from ifu.model.findings import AuditResult, Finding
from ifu.model.objects import FILE, Commit, Entry
from ifu.model.plan import Plan
from ifu.model.report import Area, Context, HandEdit, LinePlatforms, Report, Settled, Withheld
from ifu.model.sides import Sides
from ifu.model.smoke import Diagnosis, SmokeResult, StepResult
from ifu.model.value import encode
from ifu.report.data import render_json
from ifu.report.links import Links
from ifu.report.page import render_page
from ifu.report.pull_request import pull_request_body
from ifu.report.text import render_text

PLAN = Plan("f" * 40, "e" * 40, "b" * 40, "dev", "main")
TIP = "c" * 40
LINKS = Links("github", "https://forge.invalid/amd/fork", "https://forge.invalid/up/stream")
HUNK = Sides(
    b"launch(grid, block);\n",
    b"#ifdef USE_ROCM\nlaunch(grid, wave);\n#else\nlaunch(grid, block);\n#endif\n",
    b"launch(grid, block, stream);\n",
)
# Whatever a subject, a path or a log can hold that a forge, browser or terminal would act on.
ODD = (
    "@someone fixes #1 amd/fork#1 GH-1 !1 https://forge.invalid/amd/fork/issues/1 www.a.invalid "
    "<img src=x onerror=alert(1)></script></details><!-- ifu --> [x](y) **b** | \x1b[2J \u202e "
    "\udce9 ` ``` ##[error]\n::error::x\n# title\nrocm_base: 0000000\n"
)


def commit(subject="Add a stream", number=1, author="Test"):
    return Commit(f"{number:07x}".ljust(40, "a"), (), author, "2026-05-01", subject)


def conflict(number=1, state="open", path="src/kernel.cu", text="Both changed the call."):
    first = Candidate("keep-guards", text, HUNK.fork.replace(b"block)", b"block, stream)"))
    second = Candidate("take-upstream", text, HUNK.upstream)
    candidates = {"open": (), "proposed": (first, second), "applied": (first,)}[state]
    strategy = "keep-guards" if candidates else "manual"
    declined = (Declined("It is no header.", "header"), Declined(text, "union"))
    decision = Decision(state, strategy, text, "ifu.yaml:4", candidates, declined)
    return Conflict(f"{number:06x}", path, 10 * number, "text", decision, HUNK)


def context(text="launch_kernel", cause=None):
    return Context(
        text,
        "at #ifdef USE_ROCM",
        ("@amd/kernels",),
        (commit("Port the launch", 2, "Porter"),),
        (cause or commit(),),
        b"// before\n",
        b"// after\n",
        platforms=LinePlatforms(".", ".h.c.", "."),
    )


def report(*conflicts, **fields):
    contexts = {each.id: context() for each in conflicts if each.needs_person}
    made = Report(PLAN, "d" * 40, "dev_IFU_20260528", TIP, 3, conflicts, contexts=contexts)
    return replace(made, **fields)


def finding(severity="error", check="cuda-only", line=7):
    return Finding(check, severity, "src/new.cu", line, "`cudnnCreate` is CUDA only.", id="abc123")


def smoke(*statuses, on=TIP):
    steps = (StepResult(f"step{n}", status) for n, status in enumerate(statuses, 1))
    return SmokeResult(on, tuple(steps))


def large_report(conflicts=1000):
    states = ("open", "proposed", "applied")
    return report(
        *(
            conflict(n, states[n % 3], f"src/part{n % 20}/kernel{n // 2}.cu")
            for n in range(1, conflicts + 1)
        ),
        audit=AuditResult(tuple(finding(("error", "warning")[n % 2], line=n) for n in range(200))),
        smoke=smoke("passed", "failed", "not run"),
        headers=tuple(f"src/file{n}.cu" for n in range(500)),
        areas=(Area("src/", tuple(commit(f"Change {n}", n) for n in range(3000))),),
        upstream_commits=3000,
    )


def report_of(text):
    """Every field that comes from outside holds this text."""
    data, named = encode(text), commit(text, author=text)
    dropped, declined = (Dropped("fork", (data,)),), (Declined(text, "union"),)
    candidate = Candidate("union", text, data, None, (Patch(text, b"", data),), dropped)
    hunk, entry = Sides(data, data + b"f\n", data + b"u\n"), Entry(FILE, "1" * 40)
    whole = PathConflict(text, "binary", text, Sides(entry, entry, None), {}, {})
    conflicts = [
        Conflict(
            identity,
            text,
            1,
            "text",
            Decision(state, "union", text, text, (candidate,), declined),
            hunk,
        )
        for identity, state in (("000001", "proposed"), ("000002", "applied"))
    ]
    conflicts.append(
        Conflict("000003", text, 0, "binary", Decision("open", "manual", text), None, whole)
    )
    about = Context(text, text, (text,), (named,), (named,), data, data)
    findings = tuple(
        Finding(check, severity, text, 1, text, (text,), "a" * 40, text)
        for check, severity in (("syntax", "error"), ("lost-edit", "warning"), ("disabled", "note"))
    )
    diagnosis = Diagnosis(text, "1", "regression", text, text, 1, (text,), (text,))
    return report(
        *conflicts,
        plan=replace(PLAN, target=text, source=text, notes=(text,)),
        branch=text,
        contexts={"000001": about, "000003": about},
        settled=(Settled("000004", text, text),),
        withheld=(Withheld("000005", text, "added"),),
        headers=(text,),
        audit=AuditResult(findings, findings, (text,)),
        smoke=SmokeResult(TIP, (StepResult(text, "failed", text, text, text, 1, text, diagnosis),)),
        areas=(Area(text, (named,)),),
        hand_edits=(HandEdit(named, data, 1, 1, 1),),
    )


def render(shown, output_format, links=LINKS):
    if output_format in ("markdown", "html"):
        return (render_page if output_format == "html" else pull_request_body)(shown, links)
    return render_json(shown) if output_format == "json" else render_text(shown)
