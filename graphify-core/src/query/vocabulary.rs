//! Words that carry no topic, and words that programmers use for one another.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::words::term;

/// Chinese has no gaps to find these by, so they are cut out of a question.
pub const UNSPACED_FILLER: &str = "在哪里 在哪儿 是什么 哪些地方 什么地方 为什么 怎么样 哪些 哪里 哪个 什么 怎么 如何 请问 \
    代码 定义 所有 一下 这个 那个 如果 地方 在哪 是 的 了 吗 呢 谁 被 在 和 从 到 有";

const SYNONYMS: &[&str] = &[
    "validate check verify 验证 校验 检查",
    "create make new build construct 创建 新建",
    "delete remove drop destroy 删除",
    "error exception failure fail 错误 异常",
    "handle process catch 处理",
    "config configuration settings options 配置 设置",
    "init initialize setup 初始化",
    "start launch run boot 启动 运行",
    "stop shutdown close terminate 停止 关闭",
    "save store persist write 保存 存储 写入",
    "load read fetch open 加载 读取",
    "parse decode deserialize unmarshal 解析 解码",
    "encode serialize marshal dump 编码 序列化",
    "auth authenticate login 登录 认证",
    "permission authorize 权限",
    "search lookup query 搜索 查询 查找",
    "send emit dispatch publish 发送",
    "update modify change 更新 修改",
    "db database sql 数据库",
    "arg argument param parameter 参数",
    "req request 请求",
    "res resp response reply 响应",
    "ctx context 上下文",
    "msg message 消息",
    "dir directory folder 目录",
    "env environment 环境",
    "cmd command 命令",
    "conn connection 连接",
    "app application 应用",
    "route router url 路由",
    "render draw 渲染",
    "sign signature 签名",
    "encrypt cipher 加密",
    "entry main 入口",
    "cache 缓存",
    "session 会话",
    "template 模板",
    "log 日志",
    "user 用户",
    "password 密码",
    "token 令牌",
    "file 文件",
    "page 页面",
    "test 测试",
    "middleware 中间",
];

/// Other terms for the same thing.
pub fn related(wanted: &str) -> Vec<String> {
    static GROUPS: LazyLock<FxHashMap<String, &str>> = LazyLock::new(|| {
        SYNONYMS
            .iter()
            .flat_map(|group| group.split(' ').map(move |word| (term(word), *group)))
            .collect()
    });
    let group = match wanted.parse() {
        // Code seldom has an HTTP status in a name; it speaks of what the status is.
        Ok(300..400) => "redirect",
        Ok(400..600) => "http error exception",
        _ => GROUPS.get(wanted).copied().unwrap_or_default(),
    };
    group
        .split_whitespace()
        .map(term)
        .filter(|other| other != wanted)
        .collect()
}
