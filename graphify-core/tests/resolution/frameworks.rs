//! What bundlers, React, Angular and stores add to TypeScript.

use crate::{check, edges, node};

#[test]
fn aliases_come_from_bundlers_and_frameworks() {
    check(
        r#"
--- a/package.json
{}
--- a/vite.config.ts
const source = path.resolve(__dirname, 'client')
export default { resolve: { alias: [
  { find: 'ui', replacement: `${source}/widgets` },
  { find: /^@\//, replacement: fileURLToPath(new URL('./client/', import.meta.url)) },
] } }
--- a/client/widgets/index.ts
export function draw() {}
--- a/src/widgets/index.ts
export function draw() {}
--- a/main.ts
import { draw } from 'ui'
import { draw as paint } from '@/widgets'
import { draw as other } from 'uikit'
draw() ==> a/client/widgets/index.ts::draw
paint() ==> a/client/widgets/index.ts::draw
other()
--- b/package.json
{}
--- b/build/webpack.base.conf.js
module.exports = { resolve: { alias: { api: resolve('src/api') } } }
--- b/vue.config.js
module.exports = { chainWebpack: c => c.resolve.alias.set('x', 'y').set('_n', resolve('src/api')) }
--- b/src/api/trees.js
export function list() {}
--- b/src/lib/stock.js
export function count() {}
--- b/src/main.js
import { list } from 'api/trees'
import * as chained from '_n/trees'
import * as usual from '~/api/trees?worker'
import { count } from '$lib/stock'
list() ==> list
chained.list() ==> list
usual.list() ==> list
count() ==> count
"#,
    );
}

#[test]
fn a_packages_exports_lead_to_its_source() {
    check(
        r#"
--- ui/package.json
{ "name": "@shop/ui", "exports": {
  ".": { "import": "./dist/esm/main.mjs" }, "./price": "./src/money.ts", "./*": "./dist/widgets/*.js" } }
--- ui/src/main.ts
export function start() {}
--- ui/src/money.ts
export function show() {}
--- ui/src/widgets/badge.tsx
export function Badge() {}
--- app/main.ts
import { start } from '@shop/ui'
import { show } from '@shop/ui/price'
import { Badge } from '@shop/ui/badge'
start(show(), Badge()) ==> start, show, Badge
"#,
    );
}

#[test]
fn wrapped_and_lazy_components_are_themselves() {
    let graph = check(
        "
--- Seats.tsx
function Seats() {}
export default connect(select)(withRouter(memo(Seats)))
export const Field = React.forwardRef((props, ref) => help()) ==> help
function help() {}
--- Report.tsx
export default memo(function Report() {})
export function Chart() {}
--- App.tsx
import Seats, { Field } from './Seats'
const Late = lazy(() => import('./Report'))
const Named = lazy(() => import('./Report').then(all => ({ default: all.Chart })))
const routes = [{ component: () => import('./Report') }]
function App() {
  const save = useCallback(() => {}, [])
  const total = withRetry(() => 1)
  save() ==> App.save
  return <Seats><Field /><Late /></Seats> ==> Seats, Field, Report
}
",
    );
    assert!(edges(&graph, "imports").contains(&"routes > Report".into()));
    assert!(graph.nodes().all(|(_, node)| node.name() != "total"));
}

#[test]
fn stores_have_their_actions() {
    let graph = check(
        "
--- stores.ts
export const useCart = defineStore('cart', {
  state: () => ({ items: [] }),
  actions: { clear() {}, pay() { this.clear() } }, ==> useCart.clear
})
export const useUser = defineStore('user', () => {
  function logOut() {}
  return { logOut }
})
export const useQueue = create<State>()(persist((set, get) => ({
  songs: [],
  clear: () => set({}),
  stop() { get().clear() }, ==> useQueue.clear
}), { name: 'queue' }))
export const slice = createSlice({ reducers: { added(state) {} } })
--- app.ts
import { useCart, useUser, useQueue } from './stores'
function run() {
  useCart().pay() ==> useCart, useCart.pay
  useUser().logOut() ==> useUser, useUser.logOut
  useQueue.getState().stop() ==> useQueue.stop
  const clear = useQueue(state => state.clear) ==> useQueue
  clear()
  useQueue(state => state.songs).clear() ==> useQueue
}
",
    );
    assert_eq!(edges(&graph, "indirect_call"), ["run > useQueue.clear"]);
    assert_eq!(node(&graph, "slice.reducers.added").lines.name, 14);
}

#[test]
fn injected_and_reactive_values_keep_their_types() {
    check(
        "
--- a.ts
class Tides { level() {} }
class Fuel { level() {} }
const Depot = createContext<Fuel>(null)
class Pier {
  private tides = inject(Tides)
  private fuel = inject<Fuel>(TOKEN)
  show() {
    this.tides.level() ==> Tides.level
    this.fuel.level() ==> Fuel.level
    ref<Tides>().value.level() ==> Tides.level
    computed(() => this.fuel).value.level() ==> Fuel.level
    useRef<Tides>(null).current.level() ==> Tides.level
    useMemo(() => this.tides, []).level() ==> Tides.level
    useContext(Depot).level() ==> Fuel.level
  }
}
",
    );
}

#[test]
fn a_platforms_file_overrides_the_one_that_imports_resolve_to() {
    let graph = check(
        "
--- haptics.ios.ts
export function buzz() {}
--- haptics.android.ts
export function buzz() {}
--- Map/index.tsx
export default function Map() {}
--- Map/index.web.tsx
function WebMap() {}
export default WebMap
--- goal.ts
import { buzz } from './haptics'
import Map from './Map'
buzz(Map()) ==> haptics.ios.ts::buzz, Map
--- goal.android.ts
import { buzz } from './haptics'
buzz() ==> haptics.android.ts::buzz
",
    );
    assert_eq!(edges(&graph, "overrides"), ["WebMap > Map", "buzz > buzz"]);
}

#[test]
fn automatic_imports_hold_only_where_they_are_configured() {
    check(
        r#"
--- blog/package.json
{ "dependencies": { "nuxt": "3" } }
--- blog/nuxt.config.ts
export default defineNuxtConfig({ imports: { dirs: ['composables/deep/**'] } })
--- blog/app/composables/use-post.ts
export default function () { slug() } ==> slug
--- blog/app/composables/deep/a/b.ts
export function listed() {}
--- blog/app/utils/text.ts
export function slug() {}
function hidden() {}
--- blog/app/utils/nested/more.ts
export function unlisted() {}
--- blog/app/app.vue
<template>{{ slug() }}</template> ==> slug
<script setup>
import 'style'
usePost(listed(), hidden(), unlisted()) ==> use-post, listed
</script>
--- plain/package.json
{}
--- plain/utils/text.ts
export function slug() {}
--- plain/main.ts
import 'style'
slug()
"#,
    );
}

#[test]
fn a_store_may_have_slices_and_a_creator_of_the_projects_own() {
    check(
        "
--- stores.ts
const bears: StateCreator<Zoo> = (set) => ({ addBear: () => set({}) })
const useZoo = create<Zoo>()((...all) => ({ ...bears(...all) })) ==> bears
const useChat = createPersistStore(DEFAULTS, (set, get) => {
  const methods = { send() { get().clear() }, clear() {} } ==> useChat.methods.clear
  return methods
}, { name: 'chat' })
useZoo.getState().addBear() ==> bears.addBear
useChat().send() ==> useChat, useChat.methods.send
",
    );
}

#[test]
fn vuex_names_its_members_in_strings() {
    let graph = check(
        r#"
--- package.json
{}
--- src/store/modules/user.js
const mutations = { RESET: state => {} }
const actions = {
  logOut({ commit, dispatch }) {
    commit('RESET') ==> src/store/modules/user.js::mutations.RESET
    dispatch('tabs/close', null, { root: true }) ==> actions.close
  },
}
export default { namespaced: true, mutations, actions }
--- src/store/modules/tabs.js
export default { namespaced: true, mutations: { RESET() {} }, actions: { close() {} } }
--- src/hats/kinds/store.js
export default { namespaced: true, actions: { load() {} } }
--- src/caps/kinds/store.js
const actions = { load() {},
  save({ dispatch }) { dispatch('load') } } ==> src/caps/kinds/store.js::actions.load
export default { namespaced: true, actions }
--- src/hats/store.js
export default { namespaced: true, actions: { wear() {} } }
--- src/hats/wear.js
store.dispatch('hats/wear') ==> actions.wear
--- src/store/getters.js
export default { token: state => state.user.token }
--- src/Menu.vue
<template><a @click="leave" /></template> ==> actions.logOut
<script>
export default {
  methods: {
    ...mapActions('user', { leave: 'logOut' }),
    close() {
      this.$store.dispatch('tabs/close', this.$store.getters.token) ==> actions.close
      this.$store.dispatch('close')
    },
  },
}
</script>
"#,
    );
    assert!(edges(&graph, "references").contains(&"Menu.close > token".into()));
}

#[test]
fn an_alias_of_an_annotated_type_is_that_type() {
    let graph = check(
        "
--- deps.py
from typing import Annotated
class User:
    def greet(self): ...
class Guest:
    def greet(self): ...
def current(): ...
CurrentUser = Annotated[User, Depends(current)]
def show(user: CurrentUser): user.greet() ==> User.greet
",
    );
    assert!(edges(&graph, "references").contains(&"CurrentUser > current".into()));
}
