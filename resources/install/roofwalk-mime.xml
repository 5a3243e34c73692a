<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-roofwalk">
    <comment>Roofwalk saved run</comment>
    <sub-class-of type="application/json"/>
    <icon name="roofwalk"/>
    <glob pattern="*.roofwalk"/>
  </mime-type>
</mime-info>
