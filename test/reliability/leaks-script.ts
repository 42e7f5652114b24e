// A program that disposes and closes nothing, and leaves work unread. It must still exit.
import process from "node:process";
import * as tf from "eagerflow";

await tf.init({ device: process.argv[2], threads: 3 });
const x = tf.ones([256, 256]);
console.log(await x.matMul(x).sum().array());
x.matMul(x).tanh();
globalThis.addEventListener?.("beforeunload", (event) => event.defaultPrevented && console.log("Waited for the GPU"));
