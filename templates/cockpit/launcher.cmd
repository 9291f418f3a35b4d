@echo off
rem Harness Cockpit rewrites this file each time it starts.
setlocal
set ELECTRON_RUN_AS_NODE=1
"{{runtime}}" "{{cli}}" %*
exit /b %errorlevel%
