"""What the kernel is put together with. It loads each part on first use, and imports none itself."""

# The function behind each entry of server/core/kernels/contract.ts. Its first argument is the namespace.
CALLS = {
    "variables.list": "repldeck_kernel.variables:list_all",
    "variables.list_private": "repldeck_kernel.variables:list_private",
    "variables.detail": "repldeck_kernel.variables:detail",
    "variables.remove": "repldeck_kernel.variables:remove",
    "variables.members": "repldeck_kernel.members:list_members",
    "variables.display": "repldeck_kernel.bundles:variable_bundle",
    "code.complete": "repldeck_kernel.completion:complete",
    "code.is_complete": "repldeck_kernel.completeness:is_complete",
    "code.signature": "repldeck_kernel.signatures:describe_call",
    "grid.page": "repldeck_kernel.grid.window:page",
    "grid.profile": "repldeck_kernel.grid.profiles:profile",
    "grid.export": "repldeck_kernel.grid.export:export",
    "exchange.bind": "repldeck_data.exchange.variables:bind",
    "exchange.export": "repldeck_data.exchange.variables:export",
    "cell_values.give": "repldeck_kernel.cell_values:give",
    "cell_values.take": "repldeck_kernel.cell_values:take",
    "data.run_step": "repldeck_data.steps:run_step",
    "data.complete_sql": "repldeck_data.sql.completion:complete",
    "handover.write_values": "repldeck_kernel.handover.data_files:write_values",
    "handover.texts": "repldeck_kernel.handover.data_files:next_texts",
    "handover.digests": "repldeck_kernel.handover.digests:digests",
    "folder.enter": "repldeck_kernel.folder:enter",
    "packages.refresh": "repldeck_kernel.packages:refresh",
}

# What `deck` calls.
DECK_MODULE = "repldeck_data.deck_calls"
