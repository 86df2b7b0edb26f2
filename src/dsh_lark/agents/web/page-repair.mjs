// @ts-check
// Makes the bundled dsh's web page load: a package that it needs is nested where Node does not look for it.
import { registerHooks } from 'node:module'

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const parentURL = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/lib/index.js`
registerHooks({ resolve: (name, context, next) => next(name, name === PICKER ? { ...context, parentURL } : context) })
