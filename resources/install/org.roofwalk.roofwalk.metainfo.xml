<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.roofwalk.roofwalk</id>
  <name>Roofwalk</name>
  <summary>Explorer for GPU profiler traces</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND GPL-3.0-only</project_license>
  <description>
    <p>
      Roofwalk opens a trace from PyTorch, Nsight Systems or rocprofv3, and shows where the GPU's
      time went, how far each op is from the hardware's limit, which line of code launched it, and what to change.
    </p>
  </description>
  <launchable type="desktop-id">roofwalk.desktop</launchable>
  <provides>
    <binary>roofwalk-gui</binary>
    <mediatype>application/x-roofwalk</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
