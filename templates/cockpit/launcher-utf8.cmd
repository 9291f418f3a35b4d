@echo off
rem Harness Cockpit rewrites this file each time it starts.
setlocal
rem The two paths are in UTF-8, so the console reads them in that code page and then gets its own back.
for /f "tokens=2 delims=:." %%p in ('%SystemRoot%\System32\chcp.com ^<nul') do set "COCKPIT_PAGE=%%p"
%SystemRoot%\System32\chcp.com 65001 <nul >nul
set "COCKPIT_RUNTIME={{runtime}}"
set "COCKPIT_CLI={{cli}}"
%SystemRoot%\System32\chcp.com %COCKPIT_PAGE% <nul >nul
set ELECTRON_RUN_AS_NODE=1
"%COCKPIT_RUNTIME%" "%COCKPIT_CLI%" %*
exit /b %errorlevel%
