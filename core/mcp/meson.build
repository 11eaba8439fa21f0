mcp = declare_dependency(
  dependencies: commands,
  link_with: static_library('mcp', 'mcp.cpp', 'protocol.cpp', 'server.cpp', 'tools.cpp', dependencies: commands,
    cpp_pch: precompiled,
    override_options: small_code),
)
