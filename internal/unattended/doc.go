// Package unattended has no code of its own. Its tests run each command that writes as a real
// process, and strike it with a kill, a lost server or a full disk.
//
// A command is first run undisturbed, as the twin, and its moments are counted: each statement on
// its way to the server, each commit whose answer is on its way back, each call of git, the middle
// of a pack, a checkout or a build step, each report file, and the call of the webhook. A trial starts
// from the same state, holds the command at one seeded moment, and strikes. Once the machine
// has been repaired, the next plain command must succeed, and leave what the twin left.
//
// For example, the server crashes when the answer to a night's third commit is on its way. The
// next nightly must exit as the twin did, with the same rows, files and messages.
//
// Its weaknesses: a trial has one fault, and no power is cut, so a missing fsync goes unseen.
// A report file is only watched, so that a fault there comes a little after its moment.
package unattended
