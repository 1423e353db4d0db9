@echo off
rem Builds Kubetend and opens it on your kubeconfig. Arguments go to the app.
setlocal
for %%a in (%*) do if "%%~a"=="--demo" goto demo
if not defined CARGO_TARGET_DIR set "CARGO_TARGET_DIR=%~dp0..\target"
echo Building Kubetend. The first build fetches its crates and npm packages, and takes several minutes. 1>&2
call cargo build --release --locked --bin kubetend --manifest-path "%~dp0..\Cargo.toml"
if errorlevel 1 (
  echo The build takes Rust 1.95 with the C++ build tools of Visual Studio, and Node.js 20.19, or later. 1>&2
  exit /b 1
)
"%CARGO_TARGET_DIR%\release\kubetend.exe" %*
exit /b %errorlevel%

:demo
echo The demo needs kube-apiserver, which has no build for Windows. 1>&2
exit /b 2
